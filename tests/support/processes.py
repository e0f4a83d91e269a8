"""Finds Chrome's processes, and the daemon's other descendants, by their command lines."""

import psutil


def command_line(process):
    """Empty for a process that has ended, or is not ours to read."""
    try:
        return " ".join(process.cmdline())
    except psutil.Error:
        return ""


def descendants(pid, argument):
    """Those with this text in their command line, such as `--type=renderer`."""
    return [each for each in psutil.Process(pid).children(recursive=True) if argument in command_line(each)]
