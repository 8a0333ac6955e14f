"""Functions for a worker process to import."""

import os
import time

from sharc_viz.errors import SharcError


def chatter(number, progress, send):
    print("noise on standard output")
    progress(0.5, "half way")
    send("hello")
    return 2 * number


def hang(progress, send):
    send(os.getpid())
    time.sleep(600)


def refuse(progress, send):
    raise SharcError("No.")


def die(progress, send):
    os._exit(9)
