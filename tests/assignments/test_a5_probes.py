"""A probe that trains briefly, or gives up on a loop, still tells right scoring from wrong."""

import pytest

from mlcourse.exercises import open_loops
from tests.test_assignments import work_through

FIT = """
{part}_logistic = make_pipeline(StandardScaler(), LogisticRegression())
{part}_logistic.fit(X_{part}_train, y_{part}_train)
def fitted(**settings):
    network = make_pipeline(StandardScaler(), MLPClassifier((8,), **settings))
    return network.fit(X_{part}_train, y_{part}_train)
"""
SLOW_NETWORK = "real_network = fitted(max_iter=2000, random_state=1)"
SCORE = "real_logistic_accuracy = real_logistic.score(X_real_test, y_real_test)\n"
COUNTING = """
hits, row, called = 0, 0, real_network.predict(X_real_test)
while row < len(called):
    hits, row = hits + (called[row] == y_real_test.iloc[row]), row + 1
real_network_accuracy = hits / row
"""


@pytest.mark.parametrize(
    "loop",
    [
        "seed = 0\nwhile True:\n    seed += 1",
        "import itertools\nfor seed in itertools.count(1):",
    ],
)
def test_trying_seeds_until_one_learns_does_not_hang_the_check(loop, monkeypatch):
    monkeypatch.setattr(open_loops, "_MOST_SECONDS", 0.3)
    code = f"""{FIT.format(part="sim")}{loop}
    sim_network = fitted(learning_rate_init=0.03, tol=1e-3, random_state=seed)
    if sim_network.score(X_sim_train, y_sim_train) >= 0.9:
        break
"""
    verdicts, _ = work_through("a5", {"sim_fit": code})
    assert {verdict.state for verdict in verdicts.values()} == {"correct"}


@pytest.mark.parametrize(
    ("scoring", "mistake"),
    [
        ("real_network_accuracy = real_network.score(X_real_test, y_real_test)", ""),
        (COUNTING, ""),
        ("real_network_accuracy = 49 / len(y_real_test)", "typed-in result"),
        ("real_network_accuracy = real_logistic_accuracy", "other model scored"),
        (COUNTING.replace("network.", "logistic."), "other model scored"),
    ],
)
def test_a_slip_that_the_real_notes_hide_is_found_with_a_slow_network(scoring, mistake):
    code = {"real_fit": FIT.format(part="real") + SLOW_NETWORK, "real_score": SCORE + scoring}
    verdicts, left = work_through("a5", code)
    right = left["real_network"].score(left["X_real_test"], left["y_real_test"])
    assert left["real_network_accuracy"] == right  # So only a probe can tell.
    assert verdicts["real_score"].mistake == mistake


@pytest.mark.parametrize("network", ["network", "make_pipeline(network)"])
def test_a_slow_network_scaled_by_hand_is_not_blamed(network):
    fit = f"""{FIT.format(part="real")}
scaler = StandardScaler().fit(X_real_train)
network = MLPClassifier((3,), max_iter=2000, random_state=1)
real_network = {network}.fit(scaler.transform(X_real_train), y_real_train)
"""
    score = "real_network_accuracy = real_network.score(scaler.transform(X_real_test), y_real_test)"
    verdicts, _ = work_through("a5", {"real_fit": fit, "real_score": SCORE + score})
    assert verdicts["real_score"].state == "correct"
