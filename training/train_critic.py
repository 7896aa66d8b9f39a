"""Teaches the entailment model to tell good questions from bad ones, and saves that as the adapter that kbcheck ships.

python training/train_critic.py [--out FILE]
"""

import argparse
import random
from pathlib import Path

from classifier import pairs_in, train

from kbcheck.engines.embedded.download import CRITIC_ADAPTER

EXAMPLES = Path(__file__).resolve().parent / "critiques"
RANK, RATE = 4, 1.5e-3

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=CRITIC_ADAPTER)
    labelled = [one for path in sorted(EXAMPLES.glob("*.txt")) for one in pairs_in(path)]
    train(random.Random(1).sample(labelled, len(labelled)), RANK, RATE, parser.parse_args().out)
