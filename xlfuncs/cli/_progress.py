"""A progress bar, on a terminal, for work that turns out to be long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

DELAY_SECONDS = 2.0
_REDRAW_SECONDS = 0.5
_LOOK = "{desc} |{bar:20}| {elapsed}"


@contextmanager
def progress_bar(steps: int, quiet: bool = False) -> Iterator[Callable[[str], None]]:
    """Gives the function with which the work names each step as it begins."""
    begun, done = [""], Event()

    def keep_drawing() -> None:
        if quiet or not sys.stderr.isatty() or done.wait(DELAY_SECONDS):
            return
        from tqdm import tqdm  # late, as most work is done before a bar shows

        with tqdm(total=steps, leave=False, bar_format=_LOOK) as bar:
            bar.start_t -= DELAY_SECONDS
            while not done.is_set():
                bar.n = max(len(begun) - 2, 0)
                bar.set_description_str(begun[-1])
                done.wait(_REDRAW_SECONDS)

    drawing = Thread(target=keep_drawing)
    drawing.start()
    try:
        yield begun.append
    finally:
        done.set()
        drawing.join()
