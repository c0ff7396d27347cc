"""Times the LLM stage, and the paper's procedure on llama-cpp-python's plain interface.

python benchmarks/llm.py [--model NAME|GGUF | --random mistral|tiny] [--words N] [--document N]
"""

import argparse
import statistics
import tempfile
import threading
import time
from pathlib import Path

from llama_cpp import Llama
from random_model import SHAPES, write_random

from lsp_simplify.llm import prompt
from lsp_simplify.llm.chat import SAMPLE_TOKENS, SAMPLES, TEMPERATURE, Question
from lsp_simplify.llm.engine import Llm
from lsp_simplify.llm.runtime import has_gpu
from lsp_simplify.stages.faults import Cancelled
from lsp_simplify.store.catalogue import find_llm

SENTENCES = {
    "The council will commence work on the dilapidated library as soon as the winter is over and "
    "the roads are clear.": ("commence", "dilapidated"),
    "Patients who exhibit these symptoms should refrain from driving until a doctor has seen them "
    "again at the clinic.": ("exhibit", "refrain"),
    "After an arduous day on the ridge, the party chose to relinquish the summit and went down to "
    "the hut by the lake.": ("arduous", "relinquish"),
    "The firm said that it would reimburse any customer whose parcel was lost, provided that they "
    "had retained the receipt.": ("reimburse", "retained"),
}
SAMPLED_SCORES = 100
# Random weights never end a list of alternatives. A trained model's is seldom longer than this.
RANDOM_TOKENS = 12


def words(count, votes=True):
    """Two words of each sentence. A number at its start makes every sentence a new one."""
    pairs = [(sentence, word) for sentence, targets in SENTENCES.items() for word in targets]
    for index in range(count):
        sentence, word = pairs[index % len(pairs)]
        yield Question(f"{index // 2}. {sentence}", word, wants_votes=votes)


def as_in_the_paper(llama, question, tokens):
    """The score is the mean of 100 samples, and the ten generations come one after another."""
    text = prompt.score_prompt(question.sentence, question.target)

    def sample(text, **options):
        return llama(text, **options)["choices"][0]["text"]

    drawn = [sample(text, temperature=1, max_tokens=1) for _ in range(SAMPLED_SCORES)]
    digits = [int(each) for each in drawn if each in set(prompt.DIGITS)]
    text += prompt.score_field(str(round(statistics.mean(digits or [3]))))
    options = {"temperature": TEMPERATURE, "max_tokens": tokens, "stop": ["<"]}
    return [sample(text, **options) for _ in range(SAMPLES)]


def seconds_to_drop(llm):
    """From when work goes stale until it has stopped, at a few points in a word's work."""
    stale, waits = threading.Event(), []
    llm.cancel_when(stale.is_set)
    for delay in (0.02, 0.1, 0.3, 1, 3):
        stale.clear()
        threading.Timer(delay, stale.set).start()
        due = time.perf_counter() + delay
        try:
            while True:
                llm.answer(list(words(4)))
        except Cancelled:
            waits.append(time.perf_counter() - due)
    return max(waits)


def measure(path, args):
    # Other programs do not disturb one thread's CPU time.
    clock = time.process_time if args.threads == 1 and not has_gpu() else time.perf_counter

    def timed(action, *arguments):
        started = clock()
        action(*arguments)
        return clock() - started

    print(f"{path.name} on the {'GPU' if has_gpu() else 'CPU'}, by time.{clock.__name__}")
    tokens = RANDOM_TOKENS if args.random else SAMPLE_TOKENS
    llm = Llm(path, args.threads, wide=args.wide or None)
    llm.voting = llm.voting._replace(most_tokens=tokens)
    warm_up = Question("A first word.", "first")
    llm.answer([warm_up])
    ours = statistics.mean(timed(llm.answer, [each]) for each in words(args.words))
    print(f"A word's score and ten votes: {1000 * ours:.0f} ms")
    if args.document:
        seconds = timed(llm.answer, list(words(args.document, votes=False)))
        print(f"Scores alone, on {args.document} words: {args.document / seconds:.1f} a second")
    print(f"Stale work is dropped within {1000 * seconds_to_drop(llm):.0f} ms, by the wall clock")
    del llm
    if not args.no_paper:
        threads = {"n_threads": args.threads, "n_threads_batch": args.threads}
        llama = Llama(str(path), n_gpu_layers=-1, verbose=False, **threads)
        llama(warm_up.sentence, max_tokens=2)
        paper = statistics.mean(timed(as_in_the_paper, llama, q, tokens) for q in words(args.words))
        print(f"The paper's procedure: {1000 * paper:.0f} ms, or {paper / ours:.1f} times as long")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="small", help="an installed model, or a GGUF file")
    parser.add_argument("--random", choices=SHAPES, help="make random weights of this shape")
    parser.add_argument("--words", type=int, default=8, help="how many to score and vote on")
    parser.add_argument("--document", type=int, default=32, help="how many to score in one go")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--wide", action="store_true", help="batch as on a GPU, even without one")
    parser.add_argument("--no-paper", action="store_true", help="leave out the paper's procedure")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.random:
            write_random(path := Path(folder, f"random-{args.random}.gguf"), SHAPES[args.random])
        else:
            path = find_llm(args.model)
        measure(path, args)


if __name__ == "__main__":
    main()
