import threading

import pytest

from sensors.mkv.ahead import read_ahead


@pytest.mark.parametrize(
    ("numbers", "unforeseen"),
    [(range(0, 20, 2), 2), ([0, 2, 3, 5, 6, 8, 9, 11], 3), ([0, 1, 7, 9, 19], 5)],
    ids=["every second", "two of three", "irregular"],
)
def test_regular_strides_are_read_on_another_thread_and_any_give_the_right_items(numbers, unforeseen):
    caller = threading.current_thread()
    reads = list(read_ahead(lambda n: (range(20)[n], threading.current_thread() is caller), numbers, 20))
    assert [(number, item) for number, (item, _) in reads] == [(number, number) for number in numbers]
    assert sum(late for _, (_, late) in reads) == unforeseen
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("read-ahead")]


def test_a_failure_shows_only_if_its_item_is_wanted():
    assert len(list(read_ahead(lambda n: 1 / (n - 3), [0, 1, 2, 4], 5))) == 4
    with pytest.raises(ZeroDivisionError):
        list(read_ahead(lambda n: 1 / (n - 3), range(5), 5))
