"""However far the driver falls behind, it fetches few large answers at a time, and loses none."""

from collections import defaultdict

from hypothesis import given, settings
from hypothesis import strategies as st

from tournament.cluster.large_answers import FETCHES_AT_A_TIME, Answers


@settings(max_examples=20)
@given(st.randoms(use_true_random=True), st.sampled_from([1, 5, 100]))
def test_each_workers_answers_are_read_in_order(random, workers):
    sent, read, asked, lost = defaultdict(list), defaultdict(list), {}, set()
    answers = Answers(asked.__setitem__, lambda worker, answer: read[worker].append(answer))

    def deliver():
        worker = random.choice(list(asked))
        answers.add_fetched(worker, asked.pop(worker)[0])

    for number in range(400):
        worker, answer = random.randrange(workers), b"%d" % number
        if worker in lost:
            continue
        sent[worker].append(answer)
        answers.add(worker, random.choice([answer, [answer]]))  # A list stands for a reference.
        if random.random() < 0.02:
            lost.add(worker)
            asked.pop(worker, None)
            answers.forget(worker)
        if asked and random.random() < 0.2:
            deliver()
        assert len(asked) <= FETCHES_AT_A_TIME
    while asked:
        deliver()
    for worker in sent.keys() - lost:
        assert read[worker] == sent[worker]
