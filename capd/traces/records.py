"""What is kept of a trace's events. Times are in ms of Chrome's monotonic clock.

Each record is decoded straight from an event's arguments, so its fields have Chrome's names.
"""

from msgspec import Struct, field

Thread = tuple[int, int]  # pid and tid


class Record(Struct, kw_only=True, rename="camel", gc=False):
    frame: str = ""
    # From the event around the arguments:
    time: float = 0
    pid: int = 0
    tid: int = 0

    @property
    def thread(self) -> Thread:
        return self.pid, self.tid


class Mark(Record, kw_only=True):
    """A moment in a document's life, such as its start or a paint."""

    navigation_id: str = ""
    url: str = field(default="", name="documentLoaderURL")
    is_loading_main_frame: bool = False
    node_id: int = 0
    node_name: str | None = None
    type: str = ""
    number: int = field(default=0, name="performanceTimelineNavigationId")


class ImagePaint(Record, kw_only=True):
    node_id: int = field(default=0, name="DOMNodeId")
    image_url: str = ""


class Commit(Record, kw_only=True):
    """A frame has a new document."""

    url: str = ""
    parent: str = ""
    process_id: int = 0
    is_in_primary_main_frame: bool = True


class TracingStarted(Record, kw_only=True):
    frames: tuple[Commit, ...] = ()


class MovedNode(Struct, gc=False):
    node_id: int = 0
    debug_name: str | None = None


class Shift(Record, kw_only=True):
    score: float = field(default=0, name="weighted_score_delta")
    had_recent_input: bool = field(default=False, name="had_recent_input")
    nodes: tuple[MovedNode, ...] = field(default=(), name="impacted_nodes")


class InputEvent(Record, kw_only=True):
    """One event of an interaction. `time_stamp` and the processing times are on the page's own clock."""

    interaction_id: int = 0
    type: str = ""
    node_id: int = 0
    duration: float = 0
    time_stamp: float = 0
    processing_start: float = 0
    processing_end: float = 0


class Node(Record, kw_only=True):
    """An event that happens to name a node."""

    node_id: int = 0
    node_name: str = ""


class Timing(Struct, rename="camel", gc=False):
    request_time: float = 0  # seconds; the others are ms from it
    receive_headers_end: float = 0


class Initiator(Struct, rename="camel", gc=False):
    fetch_type: str = ""
    type: str = ""
    url: str = ""


class RequestEvent(Record, kw_only=True):
    """Any of the events in a request's life. Each fills other fields."""

    request_id: str = ""
    url: str = ""
    resource_type: str = "Other"
    priority: str = ""
    render_blocking: str = ""
    initiator: Initiator | None = None
    timing: Timing | None = None
    finish_time: float = 0  # seconds
    encoded_data_length: float = 0


class SoftNavigation(Record, kw_only=True):
    url: str = field(default="", name="URL")
    number: int = field(default=0, name="performanceTimelineNavigationId")


class Stamp(Record, kw_only=True):
    """A `console.timeStamp`. capd leaves one, such as `capd clicks A id='home'`, before it gives input."""

    message: str = ""


class Marker(Record, kw_only=True):
    """A moment that a client of the browser has marked."""

    id: str = field(default="", name="sync_id")


class Screenshot(Record, kw_only=True):
    jpeg: bytes = field(default=b"", name="snapshot")
