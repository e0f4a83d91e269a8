"""ffmpeg's command lines. No I/O."""

from pathlib import Path

from ...settings.ffmpeg import Ffmpeg
from ...wire.operations.recordings import StartVideo
from .reel import Size

_KEYFRAME_SECONDS = 4
_REALTIME = "-deadline realtime -cpu-used 8 -lag-in-frames 0"
# Each encoder's options, and its `crf` at a quality of 0 and of 100.
_ENCODERS = {
    "libvpx-vp9": (f"{_REALTIME} -row-mt 1 -tile-columns 2 -b:v 0", 63, 16),
    "libvpx": (f"{_REALTIME} -qmin {{crf}} -qmax {{crf}} -b:v 200M", 63, 4),
    "libsvtav1": ("-preset 11", 63, 16),
    "libaom-av1": ("-usage realtime -cpu-used 8 -row-mt 1 -b:v 0", 63, 16),
    "libx264": ("-preset veryfast -bf 0", 45, 14),
}
# A JPEG's matrix is BT.601. Saying so is exact, and far cheaper than converting to what players would guess.
_COLOURS = "-colorspace smpte170m -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv"
# From 7.1 on, an encoder takes them from its frames instead.
_TAG_FRAMES = "setparams=colorspace=smpte170m:color_primaries=bt709:color_trc=iec61966-2-1:range=tv"
# Both are written in pieces, so that the file plays however ffmpeg ends.
_CONTAINERS = {
    ".webm": "-f webm -cluster_time_limit 1000",
    ".gif": "-f webm",  # until `to_gif` has seen all its colours
    ".mp4": "-f mp4 -movflags +empty_moov+default_base_moof -frag_duration 1000000",
}
_FINISHED = {".webm": "-f webm", ".mp4": "-f mp4 -movflags +faststart"}


def encode(ffmpeg: Ffmpeg, codec: str, operation: StartVideo, size: Size, file: Path) -> list[str]:
    """From a reel. A frame of another size is fitted, never stretched, and a missing one repeats the last."""
    width, height = even(size)
    filters = (
        "crop=max(1\\,iw-mod(iw\\,2)):max(1\\,ih-mod(ih\\,2)):0:0",
        f"scale={width}:{height}:force_original_aspect_ratio=decrease:force_divisible_by=2:out_range=tv",
        "format=yuv420p",
        f"pad={width}:{height}:-1:-1",
        "setsar=1",
        _TAG_FRAMES,
        f"fps={operation.fps}",
    )
    return _command(
        ffmpeg,
        "-f matroska -probesize 32 -analyzeduration 0 -fpsprobesize 0 -i pipe:0",
        f"-vf {','.join(filters)} {_encoder_options(ffmpeg, codec, operation)}",
        f"-flush_packets 1 {_CONTAINERS[operation.ending]}",
        output=file,
    )


def repack(ffmpeg: Ffmpeg, operation: StartVideo, file: Path) -> list[str]:
    """From Chrome's recorder, whose AV1 does not state its colours, so that some players get them wrong."""
    colours = "color_primaries=1:transfer_characteristics=13:matrix_coefficients=1:color_range=pc"
    return _command(
        ffmpeg,
        f"-f mp4 -i pipe:0 -c copy -bsf:v av1_metadata={colours},{_retiming(operation.fps)}",
        _time_base(operation),
        f"-flush_packets 1 {_CONTAINERS[operation.ending]}",
        output=file,
    )


def index_mp4(ffmpeg: Ffmpeg, pieces: Path, fps: int) -> list[str]:
    """An MP4 in one piece with its index in front, which every player can seek in. Append the output."""
    return _command(ffmpeg, "-i", pieces, f"-c copy -bsf:v {_retiming(fps)} {_FINISHED['.mp4']}")


def fit_length(
    ffmpeg: Ffmpeg, recorded: Path, codec: str, operation: StartVideo, seconds: float
) -> list[str]:
    """Give the recorder's output its true length, and the codec that was asked for. Append the output.

    The frames from after the end lead up to the page's last state, so they are squeezed into the last moment.
    """
    last = f"{max(0, seconds - 1 / operation.fps):.4f}/TB"
    if codec == "av1":
        time = f"if(eq(NEXT_DTS\\,NOPTS)\\,{last}\\,min(DTS\\,{last}))"
        video = f"-c:v copy -bsf:v {_retiming(operation.fps, time)} {_time_base(operation)}"
    else:
        filters = (
            f"setpts=min(PTS\\,{last}),fps={operation.fps}:eof_action=pass,tpad=stop=-1:stop_mode=clone",
            f"trim=end={seconds:.4f},scale=out_color_matrix=bt601:out_range=tv,format=yuv420p",
            _TAG_FRAMES,
        )
        video = f"-vf {','.join(filters)} {_encoder_options(ffmpeg, codec, operation)}"
    # Players that need H.264 need AAC too.
    sound = "-c:a aac" if codec == "h264" else "-c:a copy"
    sound += f" -bsf:a noise=amount=0:drop=gte(pts*tb\\,{seconds:.4f})"
    return _command(
        ffmpeg, "-i", recorded, video, sound if operation.audio else "", _FINISHED[operation.ending]
    )


def palette(ffmpeg: Ffmpeg, video: Path, file: Path) -> list[str]:
    """A pass of its own, since in one with `to_gif` ffmpeg would hold every frame in memory."""
    return _command(ffmpeg, "-f webm -i", video, "-vf palettegen -update 1 -f image2 -c:v png", output=file)


def to_gif(ffmpeg: Ffmpeg, video: Path, palette: Path) -> list[str]:
    """Append the output. An ordered dither keeps what stands still the same, and so the file small."""
    mapping = "-lavfi paletteuse=dither=bayer:bayer_scale=5:diff_mode=rectangle -f gif"
    return _command(ffmpeg, "-f webm -i", video, "-i", palette, mapping)


def first_sound(ffmpeg: Ffmpeg, file: Path) -> list[str]:
    """Prints a few samples from where the sound begins, and nothing if all is silence."""
    skip = "silenceremove=start_periods=1:start_threshold=0.0005"
    return _command(ffmpeg, "-i", file, f"-vn -af {skip} -frames:a 1 -f s16le pipe:1")


def list_packets(ffmpeg: Ffmpeg, file: Path) -> list[str]:
    return _command(ffmpeg, "-i", file, "-an -c copy -f framecrc pipe:1")


def even(size: Size) -> Size:
    """Colour is stored for pairs of pixels."""
    return max(2, size[0] & ~1), max(2, size[1] & ~1)


def _encoder_options(ffmpeg: Ffmpeg, codec: str, operation: StartVideo) -> str:
    encoder = ffmpeg.encoder(codec)
    options, worst, best = _ENCODERS[encoder]
    crf = round(worst + (best - worst) * operation.quality / 100)
    keyframes = operation.fps * _KEYFRAME_SECONDS
    return f"{_COLOURS} -c:v {encoder} {options.format(crf=crf)} -crf {crf} -g {keyframes}"


def _time_base(operation: StartVideo) -> str:
    """WebM's own, for `setts` to count in."""
    return "-time_base:v 1/1000" if operation.ending == ".webm" else ""


def _retiming(fps: int, time: str = "DTS") -> str:
    """Chrome's recorder may give two frames one time. And it stores none while a page is still, which
    makes ffmpeg misjudge how long the last one lasts."""
    return f"setts=ts=max({time}\\,PREV_OUTDTS+1):duration=1/({fps}*TB)"


def _command(ffmpeg: Ffmpeg, *parts: str | Path, output: Path | None = None) -> list[str]:
    command = [ffmpeg.path, "-hide_banner", "-nostdin", "-loglevel", "error", "-xerror", "-y"]
    for part in (*parts, *filter(None, [output])):
        command += [str(part)] if isinstance(part, Path) else part.split()
    return command
