"""Decodes the next frame on another core while this one is being used."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor


def read_ahead[Item](
    read: Callable[[int], Item], numbers: Iterable[int], count: int
) -> Generator[tuple[int, Item]]:
    """Each number with what `read` gives for it.

    A number is known only when its turn comes, so it is guessed: the strides repeat every one or two.
    """
    recent: deque[int] = deque(maxlen=3)
    guessed: dict[int, Future[Item]] = {}
    with ThreadPoolExecutor(1, "read-ahead") as pool:
        for number in numbers:
            item = guessed[number].result() if number in guessed else read(number)
            recent.append(number)
            guess = number + recent[1] - recent[0] if len(recent) > 1 else count
            guessed = {guess: pool.submit(read, guess)} if guess < count else {}
            yield number, item
