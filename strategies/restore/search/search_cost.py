"""A lower bound on the cost of finding the open stages in a line, by Smith's rule for scheduling.

`lower_bound.py` calls `search_cost_bound`. These words are used:

- A *stage belief* (`cache.py`) is a probability distribution over which switches of one stage are
  open.
- The *line* is a list of independent stages, in the circuit's order, each of which may be open or
  closed. Here a stage's *odds* are the one number p_open / p_closed. The chance that it is the only
  open stage is its odds times the chance that all are closed, so costs are weighed by odds.
- A *curve* (`curves.py`) is a lower bound on the price, here called *time*, of lowering a stage's
  odds by work on it, while it is in fact closed. It is made of straight *pieces*. Piece i of curve
  k takes `belief.times[k, i]`, and removes the fraction `belief.shares[k, i]` of the odds. An
  unused piece has the share 0.
- A *best-case* curve supposes that each action has its most helpful outcome. The *mean* curve
  averages over the outcomes. Either gives a valid bound, and `belief.uses_mean_curve` chooses.
- The *regret* of an action is what beginning with it adds to the least expected cost of closing the
  stage, if the stage is open after all. `lower_bound.py` counts only that least cost, so regrets
  can be counted here.
- An *option* k stands for a group of first actions on a stage. Each of them has at least the regret
  `belief.regrets[k]`, and is no faster than the best-case curve k. Option 0, the BEST_CASE_CURVE,
  is the fastest.

Work on a closed stage delays the cure of an open one, as one job delays another on one machine. So
each piece is a *job*, whose *weight* is its share times the stage's odds. Of two jobs on different
stages, whichever runs second waits for the other, so the pair costs at least

    min(time₁ × weight₂, time₂ × weight₁).

A section test can spare that waiting. It acts as *cuts* in the line, each of which tells on which
side of it the open stage lies. The possible cuts divide the line into *segments*. Within a segment
every pair of jobs is charged. Between segments, dynamic programming finds the least cost W of an
*interval* of neighbouring segments, over every tree of cuts:

    W(interval) = min over its cuts of  W(left) + W(right) + the cost of telling the sides apart.

The proof is by induction: the bound ends at 0, and no action lowers it by more than the crew pays.
With best-case curves that holds for each outcome of the action alone. It then holds for a minimum
over options or cuts too, since the choice that is best after the outcome was also available before
it. With mean curves it holds only on average, and each outcome might favour another choice. So mean
curves never appear under such a minimum. docs/restore-search.md has the details, under "Waiting"
and "Several faults".

The numbers added to `scratch.work` are the rough running times of the loops, in nanoseconds.
"""

import numpy as np

from ....networks.arrays import Floats, Records
from .cache import BEST_CASE_CURVE, CURVE_PIECES, MAX_SEGMENTS, MEAN_CURVE, BeliefCache
from .curves import total_time
from .hashing import mixed, rounded
from .tables import StageTables, lean_kernel

_JOB_COLUMNS = 3
_TIME, _WEIGHT, _SEGMENT = range(_JOB_COLUMNS)
"""The columns of a job. _SEGMENT is the segment of its stage, counted from its block's first."""

_SINGLE, _MULTIPLE, _ODDS, _P_CLOSED = range(4)
"""The columns of an interval of segments:

_SINGLE    W: the cost in the worlds with just one open stage in it, divided by _P_CLOSED.
_MULTIPLE  M: the cost in the worlds with several open stages in it.
_ODDS      The sum of its stages' odds.
_P_CLOSED  S: the chance that all its stages are closed.
"""


@lean_kernel
def search_cost_bound(tables: StageTables, cache: BeliefCache, count: int) -> float:
    """A bound on the expected price of cuts, of work on closed stages, and of regrets.

    The line is the first `count` stage beliefs of `scratch.line`. `scratch.cut_prices[i]` is the
    price of the cut just before position i, or inf if there is none. The result is not conditioned
    on any stage being open. After an alarm it is in units of odds, in place of chances.

    The costs within segments and between them concern different pairs of stages, so they add up.
    Results for lines, segments and intervals are kept in `cache.search_costs`, a table whose size
    is a power of two. A key's low bits give its place there, and it overwrites any older key.
    """
    scratch = cache.scratch[0]
    if count < 2:
        return 0.0
    segment_count, line_key = _find_segments(scratch, count)
    scratch.work += 60 + 6 * count
    memo_mask = len(cache.search_costs) - 1
    line_memo = cache.search_costs[line_key & memo_mask]
    if line_memo.key == line_key:
        return line_memo.single

    for at in range(count):
        belief = cache.beliefs[scratch.line[at]]
        scratch.odds[at] = belief.p_open / belief.p_closed
        # After an alarm just one stage is open, with a chance in proportion to its odds. Taking
        # p_closed as 1 leaves the costs in odds, and gives no weight to several open stages.
        scratch.p_closed[at] = 1.0 if tables.has_alarm else belief.p_closed
    total = 0.0
    for segment in range(segment_count):
        first = scratch.segment_starts[segment]
        end = scratch.segment_starts[segment + 1]
        if end - first > 1:
            key = scratch.segment_keys[segment]
            memo = cache.search_costs[key & memo_mask]
            if memo.key != key:
                memo.single = _cost_within_segment(cache, first, end)
                memo.key = key
            total += memo.single
    # A line that is too long for one table of intervals is taken in blocks. The cuts between blocks
    # are taken as free, which can only lower the bound.
    for first in range(0, segment_count - 1, MAX_SEGMENTS):
        total += _cost_between_segments(cache, first, min(segment_count - first, MAX_SEGMENTS))
    line_memo.key = line_key
    line_memo.single = total
    return total


@lean_kernel
def _find_segments(scratch: Records, count: int) -> tuple[int, int]:
    """Divide the line at its cuts. Returns the number of segments, and the line's hash.

    Segment s is `line[starts[s] : starts[s + 1]]`, and `keys[s]` is the hash of its stage beliefs.
    Both arrays are in `scratch`. The line's hash also covers the prices of the cuts.
    """
    starts = scratch.segment_starts
    keys = scratch.segment_keys
    segment_count = 0
    for at in range(count):
        if at == 0 or scratch.cut_prices[at] < np.inf:
            starts[segment_count] = at
            keys[segment_count] = 0
            segment_count += 1
        keys[segment_count - 1] = mixed(keys[segment_count - 1], scratch.line[at])
    starts[segment_count] = count
    if segment_count == 1:
        return segment_count, keys[0]
    line_key = mixed(0, keys[0])
    for segment in range(1, segment_count):
        line_key = mixed(line_key + rounded(scratch.cut_prices[starts[segment]]), keys[segment])
    return segment_count, line_key


@lean_kernel
def _cost_within_segment(cache: BeliefCache, first: int, end: int) -> float:
    """The waiting and the regrets among the stages `line[first:end]`, which no cut separates.

    The stages are ranked by rising time / odds, as in Smith's rule. Each is charged only against
    the stages that rank after it, so that each pair is counted once. A stage's charge is

        min over its options of  regret × odds + waiting between the option and those stages' jobs.

    The crew's first action on the stage belongs to some option, so it pays at least the minimum. As
    the module's docstring explains, a minimum is valid only among best-case curves. So a pair in
    which either stage uses its mean curve is charged its waiting outside the minimum.

    The charge applies in the worlds where just one of this stage and the later ones is open. So it
    is multiplied by the chance that they are all closed, which turns odds into chances.
    """
    scratch = cache.scratch[0]
    order = scratch.order
    ranks = scratch.ranks
    # Insertion sort by falling time / odds, so that the stage that ranks last is visited first.
    for at in range(first, end):
        belief = cache.beliefs[scratch.line[at]]
        curve = MEAN_CURVE if belief.uses_mean_curve else BEST_CASE_CURVE
        rank = total_time(belief.times, curve) / scratch.odds[at]
        place = at
        while place > first and ranks[place - 1] < rank:
            ranks[place] = ranks[place - 1]
            order[place] = order[place - 1]
            place -= 1
        ranks[place] = rank
        order[place] = at

    # The jobs of the stages visited so far, by the kind of curve that they come from.
    best_case_jobs = scratch.jobs
    best_case_count = 0
    mean_jobs = scratch.other_jobs
    mean_count = 0
    p_all_closed = 1.0
    total = 0.0
    for place in range(first, end):
        at = order[place]
        belief = cache.beliefs[scratch.line[at]]
        odds = scratch.odds[at]
        curve = MEAN_CURVE if belief.uses_mean_curve else BEST_CASE_CURVE
        least = _pairwise_waiting(belief, curve, odds, best_case_jobs, best_case_count)
        if not belief.uses_mean_curve:
            least += belief.regrets[0] * odds
            for option in range(1, belief.option_count):
                waiting = _pairwise_waiting(belief, option, odds, best_case_jobs, best_case_count)
                least = min(least, belief.regrets[option] * odds + waiting)
        mean_waiting = _pairwise_waiting(belief, curve, odds, mean_jobs, mean_count)
        p_all_closed *= scratch.p_closed[at]
        total += p_all_closed * (least + mean_waiting)

        # This stage's pieces join the jobs, for the stages that rank before it.
        for piece in range(CURVE_PIECES):
            if belief.shares[curve, piece]:
                if belief.uses_mean_curve:
                    job = mean_jobs[mean_count]
                    mean_count += 1
                else:
                    job = best_case_jobs[best_case_count]
                    best_case_count += 1
                job[_TIME] = belief.times[curve, piece]
                job[_WEIGHT] = belief.shares[curve, piece] * odds
    scratch.work += (end - first) * (50 + 3 * (best_case_count + mean_count))
    return total


@lean_kernel
def _pairwise_waiting(belief: Records, curve: int, odds: float, jobs: Floats, count: int) -> float:
    """Smith's rule for two jobs: whichever runs second waits for the other.

    Returns the sum of min(time₁ × weight₂, time₂ × weight₁) over each piece of one `curve` of a
    stage `belief` with these `odds`, paired with each of the first `count` rows of `jobs`.
    """
    total = 0.0
    for piece in range(CURVE_PIECES):
        time = belief.times[curve, piece]
        weight = belief.shares[curve, piece] * odds
        if weight:
            for job in range(count):
                total += min(time * jobs[job, _WEIGHT], weight * jobs[job, _TIME])
    return total


@lean_kernel
def _cost_between_segments(cache: BeliefCache, first: int, size: int) -> float:
    """The cuts and the waiting across them, S × W + M, for a block of `size` segments.

    The block begins at the segment `first`, and its segments are numbered from 0. The row
    `scratch.intervals[start, last]` is filled in for the segments from `start` to `last` inclusive,
    each interval after those inside it. An interval's key is the hash of its segments and its cuts.
    """
    scratch = cache.scratch[0]
    table = scratch.intervals
    jobs = scratch.jobs
    interval_jobs = scratch.other_jobs
    job_count = _list_jobs(cache, first, size)
    for last in range(size):
        key = scratch.segment_keys[first + last]
        for start in range(last - 1, -1, -1):
            cut = rounded(scratch.cut_prices[scratch.segment_starts[first + start + 1]])
            key = mixed(key - cut, scratch.segment_keys[first + start])
            table[start, last, _ODDS] = table[start, start, _ODDS] + table[start + 1, last, _ODDS]
            table[start, last, _P_CLOSED] = (
                table[start, start, _P_CLOSED] * table[start + 1, last, _P_CLOSED]
            )
            memo = cache.search_costs[key & (len(cache.search_costs) - 1)]
            if memo.key != key:
                inside = 0  # how many of the block's jobs lie in this interval
                for job in range(job_count):
                    if start <= jobs[job, _SEGMENT] <= last:
                        for column in range(_JOB_COLUMNS):
                            interval_jobs[inside, column] = jobs[job, column]
                        inside += 1
                scratch.work += 60 + 3 * job_count + 12 * (last - start)
                memo.key = key
                memo.single, memo.multiple = _interval_costs(cache, first, start, last, inside)
            table[start, last, _SINGLE] = memo.single
            table[start, last, _MULTIPLE] = memo.multiple
    scratch.work += 10 * size * size + 25 * job_count
    block = table[0, size - 1]
    return block[_P_CLOSED] * block[_SINGLE] + block[_MULTIPLE]


@lean_kernel
def _list_jobs(cache: BeliefCache, first: int, size: int) -> int:
    """Put a block's best-case jobs in `scratch.jobs`, by rising time / weight. Returns their count.

    The block is `size` segments, from the segment `first` on. This also fills in the intervals of
    one segment each. Those have no cuts, and `_cost_within_segment` charges their waiting, so they
    cost nothing here.
    """
    scratch = cache.scratch[0]
    jobs = scratch.jobs
    starts = scratch.segment_starts
    count = 0
    for segment in range(size):
        interval = scratch.intervals[segment, segment]
        interval[_SINGLE] = 0.0
        interval[_MULTIPLE] = 0.0
        interval[_ODDS] = 0.0
        interval[_P_CLOSED] = 1.0
        for at in range(starts[first + segment], starts[first + segment + 1]):
            belief = cache.beliefs[scratch.line[at]]
            interval[_ODDS] += scratch.odds[at]
            interval[_P_CLOSED] *= scratch.p_closed[at]
            for piece in range(CURVE_PIECES):
                time = belief.times[BEST_CASE_CURVE, piece]
                weight = belief.shares[BEST_CASE_CURVE, piece] * scratch.odds[at]
                if not weight:
                    continue
                place = count  # insertion sort, with the ratios cross-multiplied
                while place and jobs[place - 1, _TIME] * weight > time * jobs[place - 1, _WEIGHT]:
                    for column in range(_JOB_COLUMNS):
                        jobs[place, column] = jobs[place - 1, column]
                    place -= 1
                jobs[place, _TIME] = time
                jobs[place, _WEIGHT] = weight
                jobs[place, _SEGMENT] = segment
                count += 1
    return count


@lean_kernel
def _interval_costs(
    cache: BeliefCache, first: int, start: int, last: int, job_count: int
) -> tuple[float, float]:
    """W and M of the segments from `start` to `last`, in the block that begins at segment `first`.

    The interval's jobs are the first `job_count` of `scratch.other_jobs`, in Smith's order. W is
    the least over the cuts, since the crew chooses where to cut. M is the greatest over the ways to
    split the interval, since every split gives a bound:

        M ≥ S(left) W(left) (1 − S(right)) + S(right) W(right) (1 − S(left)) + M(left) + M(right).

    The first two parts are the worlds with just one open stage on a side and any on the other. The
    last two are those with several on a side. Each charges only the work inside that side, in
    worlds of its own, so nothing is charged twice.
    """
    scratch = cache.scratch[0]
    table = scratch.intervals
    single = np.inf
    multiple = 0.0
    for split in range(start, last):
        left = table[start, split]
        right = table[split + 1, last]
        on_both_sides = left[_P_CLOSED] * left[_SINGLE] * (1 - right[_P_CLOSED])
        on_both_sides += right[_P_CLOSED] * right[_SINGLE] * (1 - left[_P_CLOSED])
        multiple = max(multiple, on_both_sides + left[_MULTIPLE] + right[_MULTIPLE])
        price = scratch.cut_prices[scratch.segment_starts[first + split + 1]]
        cut_at_once = price * table[start, last, _ODDS]
        single = min(single, left[_SINGLE] + right[_SINGLE] + cut_at_once)

    # To do some jobs before the cut may be cheaper. Suppose that all jobs had the best ratio of
    # time to weight. The cost would then be linear in the weight done on each side, and so least
    # at an extreme: either the cut is made at once, or a whole side is done, for that ratio × left
    # odds × right odds. So a cut is worth a closer look only if this product beats the best so far.
    best_ratio = scratch.other_jobs[0, _TIME] / scratch.other_jobs[0, _WEIGHT]
    for split in range(start, last):
        left = table[start, split]
        right = table[split + 1, last]
        within_sides = left[_SINGLE] + right[_SINGLE]
        if within_sides + best_ratio * left[_ODDS] * right[_ODDS] < single:
            price = scratch.cut_prices[scratch.segment_starts[first + split + 1]]
            single = within_sides + _separation_cost(
                cache, job_count, split, left[_ODDS], right[_ODDS], price, single - within_sides
            )
    return single, multiple


@lean_kernel
def _separation_cost(
    cache: BeliefCache,
    job_count: int,
    split: int,
    left_odds: float,
    right_odds: float,
    price: float,
    ceiling: float,
) -> float:
    """The least cost of telling two sides apart, or `ceiling` if that is less.

    The jobs are the first `job_count` of `scratch.other_jobs`, and those of the segments up to
    `split` are on the left. The crew does some jobs. Each costs its time times the odds that remain
    on the other side, and takes its weight off the odds of its own. The crew then makes the cut, at
    `price` times all the odds that remain. If one side has no odds left, no cut is needed.

    Jobs are best done in Smith's order. So each job in turn is tried as the first one that is not
    done: its side stops there, and the other side goes on for as long as that pays.
    """
    scratch = cache.scratch[0]
    jobs = scratch.other_jobs
    least = ceiling
    spent = 0.0  # the cost of all the jobs before `job`
    for job in range(job_count):
        is_left = jobs[job, _SEGMENT] <= split
        own_odds = left_odds if is_left else right_odds
        other_odds = right_odds if is_left else left_odds

        # A later job of the other side delays this side's odds, but makes the cut cheaper. The
        # ratios rise, so once one job does not pay, no later one does.
        cost = spent + price * (left_odds + right_odds)
        for later in range(job + 1, job_count):
            change = jobs[later, _TIME] * own_odds - price * jobs[later, _WEIGHT]
            if change >= 0:
                break
            if (jobs[later, _SEGMENT] <= split) != is_left:
                cost += change
            scratch.work += 3
        least = min(least, cost)

        spent += jobs[job, _TIME] * other_odds
        scratch.work += 10
        if spent >= least:
            return least
        if is_left:
            left_odds = max(left_odds - jobs[job, _WEIGHT], 0.0)
        else:
            right_odds = max(right_odds - jobs[job, _WEIGHT], 0.0)
        if not (left_odds and right_odds):
            break
    return min(least, spent)
