"""Handlers that capture one moment of a page."""

from ...capture.picture.pdf import pdf
from ...capture.picture.screenshot import screenshot
from ...wire.operations.stills import Pdf, Screenshot
from .context import Context, handles


@handles(Screenshot)
async def take_screenshot(context: Context, operation: Screenshot) -> object:
    async with context.turn(), context.tab() as tab:
        result = (await screenshot(tab, operation, context.core.artifacts)).result
    context.core.captures.add("screenshot", context.session, result)
    return result


@handles(Pdf)
async def print_pdf(context: Context, operation: Pdf) -> object:
    async with context.turn(), context.tab() as tab:
        result = await pdf(tab, operation, context.core.artifacts)
    context.core.captures.add("pdf", context.session, result)
    return result
