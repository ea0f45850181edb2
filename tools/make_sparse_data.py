#!/usr/bin/env python3
"""Write a seeded, wide and sparse SVMlight file to standard output, for timing the ranker.

Feature frequencies follow a power law, as those of words do. Labels are five grades of a noisy
linear utility. The utility depends only on --features, so two seeds give a training set and a test
set.
"""

import argparse
import bisect
import itertools
import math
import random
import sys
from collections.abc import Iterator

# The upper bounds of grades 0 to 3, in standard deviations of the noise-free utility.
GRADE_BOUNDS = (-1.2, -0.4, 0.4, 1.2)
# In the same unit.
NOISE_DEVIATION = 0.3
# Values are uniform over the multiples of 1 / VALUE_COUNT in (0, 1].
VALUE_COUNT = 10_000
MEAN_SQUARED_VALUE = 1 / 3


def generate_lines(options: argparse.Namespace) -> Iterator[str]:
    """Yields one line for each row."""
    indices = range(1, options.features + 1)
    weight_generator = random.Random(f"weights {options.features}")
    weights = {index: weight_generator.gauss() for index in indices}
    cumulative_frequencies = list(
        itertools.accumulate(index**-options.exponent for index in indices)
    )
    utility_deviation = math.sqrt(options.non_zeros * MEAN_SQUARED_VALUE)
    generator = random.Random(options.seed)
    for row in range(options.rows):
        row_indices: set[int] = set()
        while missing_count := options.non_zeros - len(row_indices):
            row_indices.update(
                generator.choices(indices, cum_weights=cumulative_frequencies, k=missing_count)
            )
        features = [
            (index, (int(generator.random() * VALUE_COUNT) + 1) / VALUE_COUNT)
            for index in sorted(row_indices)
        ]
        utility = sum(weights[index] * value for index, value in features) / utility_deviation
        label = bisect.bisect(GRADE_BOUNDS, generator.gauss(utility, NOISE_DEVIATION))
        text = " ".join(f"{index}:{value:g}" for index, value in features)
        yield f"{label} qid:{row // options.query_size + 1} {text}\n"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=1, help="seeds the rows")
    parser.add_argument("--rows", type=int, default=120_000, help="the row count")
    parser.add_argument("--query-size", type=int, default=30, help="rows per query")
    parser.add_argument("--features", type=int, default=300_000, help="the highest feature index")
    parser.add_argument("--non-zeros", type=int, default=45, help="features per row")
    parser.add_argument(
        "--exponent",
        type=float,
        default=1.0,
        help="a feature's frequency is its index to the power of minus this; 0 is uniform",
    )
    options = parser.parse_args()
    if min(options.rows, options.query_size, options.non_zeros) < 1:
        parser.error("--rows, --query-size and --non-zeros must be at least 1")
    if options.non_zeros > options.features:
        parser.error("--non-zeros must be at most --features")
    if not 0 <= options.exponent <= 2:
        parser.error("--exponent must be from 0 to 2")
    return options


if __name__ == "__main__":
    sys.stdout.writelines(generate_lines(parse_options()))
