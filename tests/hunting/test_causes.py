"""How findings are grouped, and which suspects are reduced. No `opt` runs here."""

from uniprove.hunting.causes import Causes
from uniprove.hunting.folds import Fold
from uniprove.hunting.model import Candidate, Reduced, Suspect
from uniprove.results import Reproducer

READ, SUM = "llvm.amdgcn.readlane", "llvm.amdgcn.wave.reduce.add"


def fold(removed, added="", among="", by="instcombine"):
    return Fold(by, *(frozenset(names.split()) for names in (f"{removed} {among}", removed, added)))


def reduced(*words, rests_on=(), **options):
    return Reduced(fold(*words, **options), Reproducer("", "", "", (), rests_on))


def causes_of(*findings):
    causes = Causes()
    for finding in findings:
        causes.add(finding)
    return causes


def suspect(number, *words, **options):
    return Suspect(Candidate(number, "f", ""), fold(*words, **options), size=number)


def outline(causes):
    return [(cause.kind, len(cause.members), cause.hits) for cause in causes.found]


def test_one_fold_is_one_cause_whichever_pass_makes_it():
    found = reduced(SUM), reduced(f"{SUM} trunc"), reduced(SUM, by="gvn"), reduced(READ)
    assert outline(causes_of(*found)) == [("miscompiles", 2, 3), ("miscompiles", 1, 1)]


def test_a_fault_in_what_a_pass_emits_is_one_cause_whatever_led_to_it():
    assert len(causes_of(reduced("lshr", "ashr"), reduced("udiv", "ashr")).found) == 1
    assert len(causes_of(reduced("lshr", "ashr"), reduced("udiv", "ashr", by="gvn")).found) == 2


def test_an_operation_that_one_fold_takes_along_does_not_hide_a_fault_in_it():
    assert len(causes_of(reduced(f"{SUM} icmp"), reduced("icmp", "icmp")).found) == 2


def test_a_rule_hides_no_miscompile_and_a_miscompile_is_not_listed_twice():
    by_rule = reduced(READ, rests_on=("poison-by-lane",))
    assert [it.kind for it in causes_of(by_rule, reduced(READ)).found] == ["by_own_rules", "miscompiles"]
    assert outline(causes_of(reduced(READ), by_rule)) == [("miscompiles", 1, 2)]


def test_the_smallest_of_like_suspects_is_reduced_and_explains_the_others():
    causes = Causes()
    causes.suspect([suspect(9, f"{SUM} add"), suspect(3, SUM, among="xor"), suspect(5, READ)])
    assert [it.size for it in causes.to_examine(10)] == [3, 5]
    causes.add(reduced(SUM))
    assert causes.to_examine(10) == []
    assert outline(causes) == [("miscompiles", 1, 2)]


def test_a_known_change_among_other_operations_is_reduced_once_enough_functions_are_tried():
    for functions, examined in ((10, 0), (1000, 1)):
        causes = causes_of(reduced(READ, among="phi"))
        causes.suspect([suspect(1, READ, among="and")])
        assert len(causes.to_examine(functions)) == examined


def test_suspects_that_are_never_confirmed_do_not_keep_a_hunt_going():
    causes = Causes()
    causes.suspect(suspect(n, READ) for n in range(100))
    while chosen := causes.to_examine(100):
        for _ in chosen:
            causes.add("unconfirmed")
    assert causes.dropped.total() == 100 and causes.dropped["unconfirmed"] < 30
