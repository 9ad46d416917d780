from itertools import count, islice

import pytest

from ranflow.threads import THREADS, ahead, threaded


def test_results_keep_their_order_and_only_a_few_items_are_taken_ahead():
    items = count()
    assert list(islice(threaded(str, items), 20)) == list(map(str, range(20)))
    assert next(items) == 20 + THREADS


def test_only_one_item_is_made_ahead():
    items = count()
    assert list(islice(ahead(items), 5)) == list(range(5))
    assert next(items) == 6
    assert list(ahead([None, [], 0])) == [None, [], 0]


def test_an_error_comes_in_its_turn():
    results = threaded(lambda number: 1 / number, [1, 0, 2])
    assert next(results) == 1
    with pytest.raises(ZeroDivisionError):
        next(results)
