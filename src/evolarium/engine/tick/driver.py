"""The compiled loop that carries out a plan, tick after tick, and shares large calls among threads.

A plan is a table with a row for each instruction. Most of its fields are addresses.
"""

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.intrinsics import add_shared, give_way, invoke, peek, peek_shared, poke
from evolarium.compiler.kernels import helper, kernel
from evolarium.compiler.lanes import WIDTH

OPERATION, TARGET, SOURCE, NUMBER, ADAPTER, ADDRESS, ARGUMENTS, PLACE = range(8)
"""PLACE, in the last row, is the instruction that is being carried out, for a profiler to read."""
FIELDS = 8

KERNEL, ROWS, PYTHON, CLEAR, ADD, IF, UNLESS = range(7)
"""The operations. A call's results go to TARGET.

KERNEL  calls a kernel.
ROWS    calls one over SOURCE rows, of which NUMBER make a fair piece of work for a thread.
PYTHON  leaves the loop, for the caller to carry out.
CLEAR   sets TARGET to 0.
ADD     adds SOURCE times NUMBER to TARGET.
IF      goes on at instruction NUMBER unless SOURCE is above 0. UNLESS does the opposite.
"""

DONE, NEEDS_PYTHON, NEEDS_THREADS, FAILED = range(4)
"""Why the loop has stopped."""

_WORTH_WAKING = 16
"""Pieces of work in one call that repay waking threads. Once awake, they help with two."""
_PATIENCE = 2**18
"""Turns, about 0.1 ms, after which a waiting thread offers its core. Any sooner, a busy machine takes it."""
_TICK_COST = 20
"""Of an empty tick, in rows."""

# The board on which threads find their work: a word in each cache line, and then one for each share.
_JOB, _BUSY, _CLOSED, _INSTRUCTION, _FAILURES, _SHARES = range(0, 6 * 64, 64)
_LINE = 64


def new_board(threads: int) -> Array:
    return np.zeros((_SHARES + _LINE * threads) // 8, np.int64)


def close(board: Array) -> None:
    """Let the threads that serve this board go."""
    board[_CLOSED // 8] = 1


@kernel
def drive(
    plan: Array, at: int, ticks: int, work: int, crowds: Array, board: int, threads: int
) -> tuple[int, int, int]:
    """Go on from instruction `at`, through the plan up to `ticks` times. Gives why it stopped, where,
    and how many turns are left.

    `crowds` has the address of each population's length, and its limit. The loop also ends with the tick
    that passes a limit, or by which `work` rows have been handled. `board` is 0 while no thread is awake.
    """
    while True:
        while at < len(plan):
            step, plan[-1, PLACE] = plan[np.uint64(at)], at
            operation, failed = step[OPERATION], 0
            if operation == ADD:
                poke(step[TARGET], peek(step[TARGET]) + step[NUMBER] * peek(step[SOURCE]))
            elif operation == CLEAR:
                poke(step[TARGET], 0)
            elif operation >= IF:
                if (peek(step[SOURCE]) > 0) != (operation == IF):
                    at = step[NUMBER] - 1
            elif operation == PYTHON:
                return NEEDS_PYTHON, at, ticks
            else:
                rows = peek(step[SOURCE]) if operation == ROWS else 0
                if threads > 1 and not board and rows >= _WORTH_WAKING * step[NUMBER]:
                    return NEEDS_THREADS, at, ticks
                if board and rows >= 2 * step[NUMBER]:
                    failed = _lead(plan, at, board, threads)
                else:
                    failed = invoke(step[ADAPTER], step[ADDRESS], step[ARGUMENTS], step[TARGET], 0, rows)
            if failed:
                return FAILED, at, ticks
            at += 1
        at, ticks, work = 0, ticks - 1, work - _TICK_COST
        for crowd in range(len(crowds)):
            length = peek(crowds[crowd, 0])
            work = work - length if length <= crowds[crowd, 1] else 0
        if ticks <= 0 or work <= 0:
            return DONE, 0, ticks


@helper
def _lead(plan: Array, at: int, board: int, threads: int) -> int:
    """Post a call on the board, and work on it. It waits only for those that have begun to help."""
    poke(board + _INSTRUCTION, at)
    for share in range(threads):
        poke(board + _SHARES + _LINE * share, 0)
    add_shared(board + _JOB, 1)  # Odd while it is open.
    _work(plan[at], board, 0, threads)
    add_shared(board + _JOB, 1)
    turns = 0
    while peek_shared(board + _BUSY):
        turns = _wait(turns)
    return peek(board + _FAILURES)


@kernel
def serve(plan: Array, board_words: Array, own_share: int, threads: int) -> None:
    """Help with each call that is posted, until the board is closed."""
    board, done, turns = int(np.int64(board_words.ctypes.data)), 0, 0
    while not peek_shared(board + _CLOSED):
        job = peek_shared(board + _JOB)
        if job % 2 and job != done:
            add_shared(board + _BUSY, 1)
            if peek_shared(board + _JOB) == job:
                _work(plan[peek(board + _INSTRUCTION)], board, own_share, threads)
            add_shared(board + _BUSY, -1)
            done = job
        turns = _wait(turns)


@helper
def _wait(turns: int) -> int:
    if turns % _PATIENCE == _PATIENCE - 1:
        give_way()
    return turns + 1


@helper
def _work(step: Array, board: int, own_share: int, threads: int) -> None:
    """A thread begins with the same share in every phase, so it finds those rows in its cache."""
    rows = peek(step[SOURCE])
    size = -(-rows // (threads * WIDTH)) * WIDTH
    piece = max(step[NUMBER], size // 32 // WIDTH * WIDTH)
    for turn in range(threads):
        share = (own_share + turn) % threads
        end = min(rows, (share + 1) * size)
        while True:
            start = share * size + add_shared(board + _SHARES + _LINE * share, piece)
            if start >= end:
                break
            if invoke(
                step[ADAPTER], step[ADDRESS], step[ARGUMENTS], step[TARGET], start, min(end, start + piece)
            ):
                add_shared(board + _FAILURES, 1)
