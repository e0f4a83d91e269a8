// The live view of one session.

const live = {
  session: null,
  socket: null,

  choose(name) {
    this.session = name === this.session ? null : name;
    this.stop(this.session === null ? "Choose a session to watch it." : "Waiting for the tab…");
    $("watching").textContent = this.session ?? "";
    for (const button of document.querySelectorAll(".session")) button.ariaPressed = button.value === this.session;
    if (this.session !== null) $("live-panel").scrollIntoView({ block: "nearest" });
    this.start();
  },
  // `session` is the watched one as the daemon lists it, if it does.
  update(session) {
    if (this.session === null) return;
    if (session && !session.ended) this.start();
    else this.stop(session ? `This session has ended: ${session.ended}.` : "This session was closed, and has no tab.");
  },
  start() {
    if (this.socket || this.session === null || document.hidden) return;
    const socket = this.socket = connect("/live", { session: this.session });
    socket.onclose = () => this.stop("Waiting for the tab…");
    socket.onmessage = async ({ data }) => {
      const frame = await createImageBitmap(data);
      if (socket !== this.socket) return;
      Object.assign($("live"), { width: frame.width, height: frame.height, hidden: false });
      $("live").getContext("2d").drawImage(frame, 0, 0);
      frame.close();
      $("live-note").hidden = true;
      socket.send("next");
    };
  },
  stop(note) {
    hangUp(this.socket);
    this.socket = null;
    $("live").hidden = true;
    $("live-note").hidden = false;
    setText($("live-note"), note);
  },
};
