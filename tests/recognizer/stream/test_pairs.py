from recognizer.scene.scene import Person
from recognizer.stream.pairs import JOIN_M, MERGED_S, PART_M, Pairing


def at(**xs_m):
    """at(p1=0, p2=1.5): people on one line across the room."""
    return [Person(int(name[1:]), (x_m, 0.0, 3.0), None, True) for name, x_m in xs_m.items()]


def test_each_close_pair_is_watched_and_anyone_else_alone():
    assert Pairing().groups(at(p3=0, p1=2, p2=4, p4=9), 0) == [(1, 2), (1, 3), (4,)]


def test_a_pair_parts_further_out_than_it_joins():
    pairing, between_m = Pairing(), (JOIN_M + PART_M) / 2
    gaps_m = [between_m, JOIN_M - 0.1, between_m, PART_M + 0.1, between_m]
    paired = [pairing.groups(at(p1=0, p2=gap_m), time_s) == [(1, 2)] for time_s, gap_m in enumerate(gaps_m)]
    assert paired == [False, True, True, False, False]


def test_a_pair_outlasts_a_merge_for_a_while():
    pairing = Pairing()
    pairing.groups(at(p1=0, p2=0.4), 0)
    assert pairing.groups(at(p2=0.2), MERGED_S - 0.1) == [(1, 2)]
    assert pairing.groups(at(p2=0.2), MERGED_S + 0.1) == [(2,)]


def test_a_pair_ends_when_both_are_gone():
    pairing = Pairing()
    pairing.groups(at(p1=0, p2=1), 0)
    assert pairing.groups([], 0.1) == []
    assert pairing.groups(at(p1=0), 0.2) == [(1,)]


def test_someone_who_comes_out_of_a_merge_with_a_new_number_ends_the_old_pair():
    pairing = Pairing()
    pairing.groups(at(p1=0, p2=0.4, p3=2), 0)
    assert pairing.groups(at(p1=0.2, p3=2), 1) == [(1, 2), (1, 3)]
    assert pairing.groups(at(p1=0, p4=0.4, p3=2), 2) == [(1, 3), (1, 4), (3, 4)]


def test_a_pair_that_stood_apart_outlasts_only_a_few_missed_frames():
    pairing = Pairing()
    pairing.groups(at(p1=0, p2=2), 0)
    assert pairing.groups(at(p1=0), 0.3) == [(1, 2)]
    assert pairing.groups(at(p1=0), 1) == [(1,)]
