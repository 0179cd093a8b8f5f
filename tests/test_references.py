"""Labels are arbitrary: a reference is compared by what it points to."""

import random
from itertools import pairwise, permutations

import pytest
import toy
from support import summary

PEOPLE = ["Ada@1: born=1815 town=Leeds", "Bo@2: born=1820 town=York", "Cy@3: born=1840 mother=@1 father=@2"]
RENUMBERED = ["Ada@2: born=1815 town=Leeds", "Bo@3: born=1820 town=York", "Cy@1: born=1840 mother=@2 father=@3"]

both_orders = pytest.mark.parametrize("domain", ["toy-list", "toy-bag"])


@both_orders
def test_renumbering_is_no_change(domain):
    assert toy.score(PEOPLE, RENUMBERED, domain).intact


@both_orders
def test_an_edit_to_a_renumbered_target_is_not_charged_to_its_links(domain):
    candidate = [RENUMBERED[0].replace("1815", "1816"), *RENUMBERED[1:]]
    assert summary(toy.score(PEOPLE, candidate, domain)) == [("Ada > born", "corrupted", "major")]


@both_orders
def test_swapping_the_labels_alone_repoints_the_links(domain):
    candidate = [PEOPLE[0].replace("@1", "@2"), PEOPLE[1].replace("@2", "@1"), PEOPLE[2]]
    assert [change.path for change in toy.score(PEOPLE, candidate, domain).changes] == ["Cy > mother", "Cy > father"]


@both_orders
def test_a_lost_target_is_one_deletion(domain):
    assert summary(toy.score(PEOPLE, PEOPLE[1:], domain)) == [("Ada", "deleted", "major")]


@both_orders
def test_a_label_that_passes_to_another_record_repoints_its_links(domain):
    candidate = ["Bo@1: born=1820 town=York", "Cy@2: born=1840 mother=@1 father=@1"]
    assert [(change.kind, change.path) for change in toy.score(PEOPLE, candidate, domain).changes] == [
        ("deleted", "Ada"),
        ("corrupted", "Cy > mother"),
    ]


def graph(rng, links, labels):
    """Records that are all alike but for the first, so that only their links tell them apart."""
    lines = [f"@{labels[i]}: kind={min(i, 1)} next=@{labels[target]}" for i, target in enumerate(links)]
    return rng.sample(lines, len(lines))


@pytest.mark.parametrize("seed", range(20))
def test_identical_records_are_told_apart_by_their_links(seed):
    rng = random.Random(seed)
    links = [0, *(rng.randrange(i) for i in range(1, 30))]
    original = graph(rng, links, range(30))
    assert toy.score(original, graph(rng, links, rng.sample(range(30), 30)), "toy-bag").intact
    links[29] = 29
    assert not toy.score(original, graph(rng, links, rng.sample(range(30), 30)), "toy-bag").intact


def test_an_unrelated_edit_does_not_hide_a_label_that_was_taken_twice():
    candidate = [PEOPLE[0], PEOPLE[1], "Cy@1: born=1840 mother=@1 father=@2", "Di: born=1851"]
    assert [change.path for change in toy.score([*PEOPLE, "Di: born=1850"], candidate).changes] == ["Cy", "Di > born"]


def circles(rng, *sizes):
    """Identical records, each of which points to the next in its circle."""
    labels = iter(rng.sample(range(sum(sizes)), sum(sizes)))
    rings = [[next(labels) for _ in range(size)] for size in sizes]
    lines = [f"@{ring[i - 1]}: kind=bead next=@{ring[i]}" for ring in rings for i in range(len(ring))]
    return rng.sample(lines, len(lines))


@pytest.mark.parametrize("seed", range(5))
def test_records_that_look_alike_from_any_distance_are_matched_exactly(seed):
    rng = random.Random(seed)
    original = circles(rng, 3, 3, 6, 40, 41)
    assert toy.score(original, circles(rng, 41, 6, 3, 40, 3), "toy-bag").intact
    assert not toy.score(original, circles(rng, 6, 6, 40, 41), "toy-bag").intact


def test_identical_records_are_told_apart_by_what_lies_far_away():
    rng = random.Random(0)
    links = [0, 0, *range(1, 50), 0, *range(51, 101)]
    assert toy.score(graph(rng, links, range(102)), graph(rng, links, rng.sample(range(102), 102)), "toy-bag").intact


def test_records_that_changed_places_under_fixed_labels_repoint_their_links():
    seed = ["@1: size=4", "@2: size=5", "@3: size=6", "Ada: small=@1 large=@2"]
    swapped = ["@1: size=5", "@2: size=4", *seed[2:]]
    assert [change.path for change in toy.score(seed, swapped, "toy-bag").changes] == ["Ada > small", "Ada > large"]


def test_a_link_that_passes_to_an_identical_record_may_be_a_renumbering():
    twins = ["@1: kind=bead", "@2: kind=bead"]
    assert toy.score([*twins, "Ada: has=@1"], [*twins, "Ada: has=@2"], "toy-bag").intact
    both = [*twins, "Bo: has=@1"]
    assert not toy.score([*both, "Ada: has=@1"], [*both, "Ada: has=@2"], "toy-bag").intact


def test_a_link_that_passes_to_no_record_is_one_change():
    candidate = [*PEOPLE[:2], PEOPLE[2].replace("@2", "@9")]
    assert [change.path for change in toy.score(PEOPLE, candidate, "toy-bag").changes] == ["Cy > father"]


def is_isomorphic(first, second):
    return any(
        all(order[target] == second[order[node]] for node, target in enumerate(first))
        for order in permutations(range(len(first)))
    )


def test_identical_records_are_intact_exactly_where_some_renumbering_makes_them_equal():
    def lines(links):
        return [f"@{label}: kind=bead next=@{target}" for label, target in enumerate(links)]

    rng = random.Random(0)
    for _ in range(150):
        first, second = (rng.choices(range(4), k=4) for _ in range(2))
        assert toy.score(lines(first), lines(second), "toy-bag").intact == is_isomorphic(first, second)


@both_orders
def test_a_record_with_no_links_does_not_hide_a_renumbering(domain):
    assert summary(toy.score(PEOPLE, [*RENUMBERED, "Di: born=1851"], domain)) == [("Di", "added", "major")]


def lists(members, labels):
    """Named records, and nameless ones that hold nothing but links to them."""
    named = [f"{name}@{labels[name]}: kind=item" for name in "abcde"]
    links = (" ".join(f"has=@{labels[name]}" for name in names) for names in members)
    return [*named, *(f"@{labels[str(number)]}: {each}" for number, each in enumerate(links))]


@pytest.mark.parametrize("seed", range(5))
def test_records_of_links_alone_keep_their_partners_when_one_link_passes_between_them(seed):
    rng, names = random.Random(seed), "abcde01"
    original = lists(["abc", "de"], dict(zip(names, names, strict=True)))
    changed = lists(["ab", "cde"], dict(zip(names, rng.sample(names, len(names)), strict=True)))
    report = toy.score(original, rng.sample(changed, len(changed)), "toy-bag")
    assert [(change.kind, change.before) for change in report.changes] == [("moved", "@c")]


def test_a_label_that_no_record_has_may_be_renumbered_with_the_others():
    seed = [*PEOPLE, "Di@4: mother=@8 father=@9"]
    assert toy.score(seed, [*RENUMBERED, "Di@4: mother=@6 father=@7"], "toy-bag").intact
    assert not toy.score(seed, [*RENUMBERED, "Di@4: mother=@6 father=@6"], "toy-bag").intact
    assert not toy.score(seed, [*PEOPLE, "Di@4: mother=@6 father=@7"], "toy-bag").intact


def test_a_lost_target_is_one_deletion_after_a_renumbering_too():
    assert summary(toy.score(PEOPLE, RENUMBERED[1:], "toy-bag")) == [("Ada", "deleted", "major")]


def test_identical_records_that_lead_to_a_missing_one_may_be_renumbered():
    def chain(labels):
        return rng.sample([f"@{label}: kind=bead next=@{following}" for label, following in pairwise(labels)], 40)

    rng = random.Random(0)
    assert toy.score(chain(range(41)), chain(rng.sample(range(41), 41)), "toy-bag").intact


def test_namesakes_that_changed_places_under_fixed_labels_are_a_renumbering():
    seed = ["Ada@1: born=1815", "Ada@2: born=1840", "Bo@3: born=1820", "Cy: father=@3"]
    assert toy.score(seed, ["Ada@1: born=1840", "Ada@2: born=1815", *seed[2:]], "toy-bag").intact


def test_one_renamed_record_does_not_excuse_another_missing_label():
    candidate = [PEOPLE[0], PEOPLE[1], PEOPLE[2].replace("@3", "@5"), "Di@4: mother=@9"]
    assert summary(toy.score([*PEOPLE, "Di@4: mother=@8"], candidate, "toy-bag")) == [
        ("Di > mother", "corrupted", "major")
    ]


def couples(*members):
    """Nameless records whose links all lead out of the document."""
    return [f"@{label}: mother=@{mother} father=@{father}" for label, mother, father in members]


def test_sorting_look_alikes_does_not_hide_a_swap_of_missing_labels():
    seed = couples("1ab", "2cd")
    assert toy.score(seed, seed[::-1], "toy-bag").intact
    assert not toy.score(seed, couples("2ad", "1cb"), "toy-bag").intact


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_look_alikes_are_known_by_the_missing_labels_that_they_share(order):
    renumbered = couples("4uv", "5uw", "6xy")
    assert toy.score(couples("1ab", "2ac", "3de"), [renumbered[index] for index in order], "toy-bag").intact
