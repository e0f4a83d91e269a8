// WebRTC sends UDP past any proxy. A connection that may use only relays, and knows none, sends nothing.
// Nothing here has a prototype or looks up a global later, so a page cannot lure out the real functions.

const install = () => {
  const { apply, construct } = Reflect;
  const mute = () => ({ __proto__: null, iceTransportPolicy: "relay" });
  const { prototype } = RTCPeerConnection;
  prototype.setConfiguration = new Proxy(prototype.setConfiguration, {
    __proto__: null, apply: (target, connection) => apply(target, connection, [mute()]),
  });
  prototype.constructor = globalThis.webkitRTCPeerConnection = globalThis.RTCPeerConnection = new Proxy(
    RTCPeerConnection, { __proto__: null, construct: (target, _, subclass) => construct(target, [mute()], subclass) });
};

module.exports = { install };
