"""A classroom of thirty fish tanks, with scripted pupils on loopback and the teacher's board open.

python benchmarks/classroom.py              an orderly class, then an unruly one; exits with 1 on a miss
python benchmarks/classroom.py --soak 20    the unruly class for 20 minutes, following the memory

In the unruly class one runs flat out, one never reads its socket, and five ask for verdict after verdict.
Its frames often just miss, at 13 to 15 a second: one thread runs all thirty worlds, and spends twice as long
on drawing them.
"""

import argparse
import asyncio
import contextlib
import json
import random
import statistics
import struct
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import httpx
import psutil
from viewer import GROWTH_ALLOWED, own_megabytes, report
from websockets.asyncio.client import ClientConnection, connect

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.classroom import Class, classroom

PUPILS = 30
KEY_SECONDS = 2.0
"""Between one pupil's keys, on average."""
TILES_AT_ONCE, TILE_SECONDS = 6, 0.15
"""As the board's page asks for them."""


class Pupil:
    """Does what a page does, but for the drawing."""

    def __init__(self, socket: ClientConnection) -> None:
        self.socket = socket
        self.topics: dict[str, Any] = {}
        self.frames = self.verdicts = 0
        self.waits: list[float] = []
        self.reader = asyncio.create_task(self._read())
        self._tick, self._asked, self._news = -1, 1, asyncio.Event()

    async def _read(self) -> None:
        async for message in self.socket:
            if isinstance(message, str):
                self.topics |= json.loads(message)
                self._news.set()
                continue
            header = json.loads(message[4 : 4 + struct.unpack_from("<I", message)[0]])
            self.frames += header["tick"] != self._tick
            self._tick = header["tick"]
            await self.socket.send(json.dumps({"type": "ready", "frame": header["number"]}))

    async def do(self, kind: str, **fields: object) -> None:
        self._asked = number = self._asked + 1
        await self.socket.send(json.dumps({"type": kind, **fields}))
        while self.topics.get("answered", 0) < number:
            self._news.clear()
            await self._news.wait()
        if refusal := self.topics.pop("refusal", None):
            raise RuntimeError(refusal["text"])

    async def press_keys(self) -> None:
        """Pause and play again, each timed until the server has carried it out."""
        while True:
            await asyncio.sleep(random.uniform(0, 4 * KEY_SECONDS))
            for _ in range(2):
                began = time.perf_counter()
                await self.do("pause")
                self.waits.append(time.perf_counter() - began)

    async def ask_for_verdicts(self) -> None:
        while True:
            await self.do("verify")
            await asyncio.sleep(1)
            while self.topics["verdict"]["progress"] is not None:
                await asyncio.sleep(0.2)
            self.verdicts += 1


async def keep_board_open(lesson: Class) -> None:
    url, headers = str(lesson.teacher.http.base_url), lesson.teacher.cookie
    async with httpx.AsyncClient(base_url=url, headers=headers, timeout=60, trust_env=False) as teacher:
        while True:
            for first in range(1, PUPILS + 1, TILES_AT_ONCE):
                frame = teacher.get(
                    "api/class/frame", params={"pupil": [*range(first, first + TILES_AT_ONCE)]}
                )
                (await asyncio.gather(frame, asyncio.sleep(TILE_SECONDS)))[0].raise_for_status()
            (await teacher.get("api/class")).raise_for_status()


def megabytes(server: psutil.Process) -> tuple[float, float, float]:
    """The server's own memory, its workers' own, and all that they have resident, libraries included."""
    workers = server.children(recursive=True)
    resident = sum(process.memory_info().rss for process in (server, *workers)) / 1e6
    return own_megabytes(server), sum(map(own_megabytes, workers)), resident


async def measure(label: str, pupils: list[Pupil], server: psutil.Process, seconds: float) -> bool:
    """Rates are those of the pupil who fared worst."""
    before = [(pupil.topics["status"]["tick"], pupil.frames) for pupil in pupils]
    for pupil in pupils:
        pupil.waits.clear()
    began, used = time.perf_counter(), sum(server.cpu_times()[:2])
    await asyncio.sleep(seconds)
    seconds, used = time.perf_counter() - began, sum(server.cpu_times()[:2]) - used
    counts = [
        (pupil.topics["status"]["tick"] - tick, pupil.frames - frames)
        for pupil, (tick, frames) in zip(pupils, before, strict=True)
    ]
    ticks, frames = (min(column) / seconds for column in zip(*counts, strict=True))
    wait = 1000 * statistics.quantiles([wait for pupil in pupils for wait in pupil.waits], n=20)[-1]
    memory = megabytes(server)[2]
    mean_ticks, mean_frames = (statistics.mean(column) / seconds for column in zip(*counts, strict=True))
    print(f"{label}: {mean_ticks:.1f} ticks, {mean_frames:.1f} frames on average; {used / seconds:.2f} cores")
    return all(
        [
            report("  ticks a second", ticks, "30 or more", ticks >= 30),
            report("  frames a second", frames, "15 or more", frames >= 15),
            report("  ms to answer a key, 95th percentile", wait, "250 or less", wait <= 250),
            report("  MB in all", memory, "3000 or less", memory <= 3000),
        ]
    )


async def soak(server: psutil.Process, minutes: float) -> bool:
    samples = []
    print(f"{'minute':>6}{'server MB':>12}{'workers MB':>12}{'resident MB':>13}")
    for sample in range(1, 41):
        await asyncio.sleep(60 * minutes / 40)
        samples.append(megabytes(server))
        print(
            f"{minutes * sample / 40:>6.1f}" + "{:>12.0f}{:>12.0f}{:>13.0f}".format(*samples[-1]), flush=True
        )
    met = []
    for at, name in enumerate(("server", "workers")):
        series = [sample[at] for sample in samples]
        growth = statistics.median(series[30:]) / statistics.median(series[20:30]) - 1
        label, target = f"{name}: % growth over the last quarter", f"{100 * GROWTH_ALLOWED:.0f} or less"
        met.append(report(label, 100 * growth, target, growth <= GROWTH_ALLOWED))
    return all(met)


async def teach(lesson: Class, seconds: float, soak_minutes: float | None) -> bool:
    server, pupils = psutil.Process(lesson.server.process.pid), []
    async with contextlib.AsyncExitStack() as sockets, asyncio.TaskGroup() as group:
        for number in range(PUPILS):
            cookie, url = (
                lesson.join(f"Pupil {number}").cookie,
                f"ws://127.0.0.1:{lesson.server.port}/room/live",
            )
            socket = connect(url, additional_headers=cookie, max_size=None, proxy=None, ping_interval=None)
            pupils.append(Pupil(await sockets.enter_async_context(socket)))
            await pupils[-1].do("open", world="fishtank", start="anew", seed=1000 + number, paused=True)
        # The other worlds compile in the background the first time, which is not what is measured.
        while any(await asyncio.gather(*(is_busy(worker) for worker in server.children()))):
            pass
        await asyncio.gather(*(pupil.do("pause") for pupil in pupils))
        racer, sleeper, *others = pupils
        tasks = [group.create_task(pupil.press_keys()) for pupil in others]
        tasks.append(group.create_task(keep_board_open(lesson)))
        await asyncio.sleep(seconds / 4)
        met = [await measure("An orderly class", pupils, server, seconds)]

        await racer.do("speed", ticks_per_second=None)
        sleeper.socket.transport.pause_reading()
        await sleeper.socket.send(json.dumps({"type": "ready", "frame": 2**50}))  # It asks for every frame.
        tasks += [group.create_task(pupil.ask_for_verdicts()) for pupil in others[:5]]
        await asyncio.sleep(seconds / 4)
        met.append(await measure("An unruly class, the other 28", others, server, seconds))
        if soak_minutes:
            met.append(await soak(server, soak_minutes))
            met.append(await measure("After the soak", others, server, seconds))
        print(f"Verdicts given: {sum(pupil.verdicts for pupil in others)}")
        for task in (*tasks, *(pupil.reader for pupil in pupils)):
            task.cancel()
        for pupil in pupils:
            pupil.socket.transport.abort()
    return all(met)


async def is_busy(worker: psutil.Process) -> bool:
    before = worker.cpu_times().user
    await asyncio.sleep(1)
    return bool(worker.cpu_times().user > before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=30, help="for each measurement")
    parser.add_argument("--soak", type=float, metavar="MINUTES")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, classroom(Path(folder)) as lesson:
        is_met = asyncio.run(teach(lesson, arguments.seconds, arguments.soak))
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
