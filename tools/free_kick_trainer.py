#!/usr/bin/env python3
"""Award set plays on a running rcssserver, and count the takers' goals.

The server needs `server::coach_w_referee=true`, a `server::half_time` long enough for all the kicks
(about 10 s each), and two full teams. Each restart and taker has --kicks kicks, in rotation. The
same seed gives the same positions. Prints one JSON line, and ends the match.
"""

import argparse
import itertools
import json
import math
import random
import re
import socket
from collections.abc import Iterator
from dataclasses import asdict, dataclass

Point = tuple[float, float]

# Cycles from the kick after which an episode ends, as in `kickchain freekick`.
MAX_CYCLES_AFTER_KICK = 70
# The bounds of a free kick's position, in metres.
MIN_BALL_X, MAX_BALL_X, MAX_BALL_Y = 22.0, 44.0, 24.0
# A ball in the penalty area is moved to this x, just in front of the area.
AREA_FRONT_X = 35.5
AREA_HALF_WIDTH = 20.16
# The position of a corner kick, and the y and the bounds of x of a kick-in, in metres.
CORNER_X, CORNER_Y = 51.5, 33.0
TOUCH_LINE_Y, MIN_KICK_IN_X, MAX_KICK_IN_X = 34.0, 25.0, 51.0
RESTARTS = ["free_kick", "corner_kick", "kick_in"]
SIDES = ["left", "right"]
# Metres from the ball to the defence line, and the line's maximum x.
LINE_DISTANCE, MAX_LINE_X = 10, 46
ATTACKING_GOALIE_X, DEFENDING_GOALIE_X = -45, 50
# The fraction of the ball's y by which field players are shifted.
BALL_SIDE_SHIFT = 0.25
# Metres in x and in y by which each field player is displaced, at most.
MAX_OFFSET = 3.0
# Metres from the ball within which a player controls it.
CONTROL_DISTANCE = 1.0
# Metres per cycle along x below which the ball advances less than 1 m.
MIN_ADVANCING_SPEED = 0.06
TIMEOUT_SECONDS = 30
MAX_DATAGRAM_BYTES = 8192
# For uniform numbers 2 to 11: metres in front of the defence line, and y. The teams reposition
# themselves before the kick.
DEFENDERS = [
    (0, 3),
    (0, -3),
    (0, 10),
    (0, -10),
    (6, 0),
    (10, 8),
    (10, -8),
    (24, 20),
    (24, -20),
    (28, 0),
]
ATTACKERS = [
    (42, -7),
    (42, 7),
    (38, -19),
    (38, 19),
    (22, 0),
    (10, -9),
    (10, 9),
    (3, -14),
    (3, 14),
    (3, 0),
]
PLAYER_PATTERN = re.compile(r'\(\(p "([^"]+)" (\d+)[^)]*\) (\S+) ([^ )]+)')
BALL_PATTERN = re.compile(r"\(\(b\) (\S+) (\S+) (\S+) ([^ )]+)")


@dataclass
class Cycle:
    calls: list[str]
    ball: list[float]
    # By team name, left first, then by uniform number.
    teams: dict[str, dict[int, Point]]


@dataclass
class SetPlay:
    """One kind of restart for one side, with its counts."""

    restart: str
    taker: str
    kicks: int = 0
    goals: int = 0

    def get_play_mode(self) -> str:
        return f"{self.restart}_{self.taker[0]}"

    def get_direction(self) -> int:
        """The sign of the x in which the taker attacks."""
        return 1 if self.taker == "left" else -1


class Trainer:
    def __init__(self, port: int) -> None:
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.settimeout(TIMEOUT_SECONDS)
        self.server = ("127.0.0.1", port)
        self.send_command("(init (version 19))")
        _, self.server = self.socket.recvfrom(MAX_DATAGRAM_BYTES)
        self.send_command("(ear on)")
        self.send_command("(eye on)")

    def send_command(self, text: str) -> None:
        self.socket.sendto(text.encode() + b"\0", self.server)

    def iter_cycles(self) -> Iterator[Cycle]:
        """Yields each cycle of a synchronous server, which waits until the next is requested."""
        cycle = Cycle([], [], {})
        while True:
            text = self.socket.recv(MAX_DATAGRAM_BYTES).decode()
            if text.startswith("(hear") and "referee" in text:
                cycle.calls.append(text.rstrip("\0)").split()[-1])
            elif text.startswith("(see_global") and (ball := BALL_PATTERN.search(text)):
                cycle.ball = [float(value) for value in ball.groups()]
                for name, uniform_number, x, y in PLAYER_PATTERN.findall(text):
                    cycle.teams.setdefault(name, {})[int(uniform_number)] = (float(x), float(y))
            elif text.startswith("(think"):
                yield cycle
                self.send_command("(done)")
                cycle = Cycle([], [], {})

    def place_objects(self, names: list[str], set_play: SetPlay, rng: random.Random) -> None:
        (x, y), sign = sample_ball(set_play.restart, rng), set_play.get_direction()
        line = min(x + LINE_DISTANCE, MAX_LINE_X)
        teams = ((ATTACKERS, ATTACKING_GOALIE_X), (DEFENDERS, DEFENDING_GOALIE_X))
        for name, (formation, goalie_x) in zip(names[::sign], teams, strict=True):
            positions = [(goalie_x, 0.0)] + [
                (
                    line - line_distance + rng.uniform(-MAX_OFFSET, MAX_OFFSET),
                    home_y + y * BALL_SIDE_SHIFT + rng.uniform(-MAX_OFFSET, MAX_OFFSET),
                )
                for line_distance, home_y in formation
            ]
            for uniform_number, (player_x, player_y) in enumerate(positions, 1):
                body_angle = math.degrees(math.atan2(y - player_y, sign * (x - player_x)))
                state = f"{sign * player_x:.2f} {player_y:.2f} {body_angle:.0f} 0 0"
                self.send_command(f"(move (player {name} {uniform_number}) {state})")
        self.send_command(f"(move (ball) {sign * x:.2f} {y:.2f} 0 0 0)")
        self.send_command("(recover)")
        self.send_command(f"(change_mode {set_play.get_play_mode()})")


def sample_ball(restart: str, rng: random.Random) -> Point:
    if restart == "corner_kick":
        return CORNER_X, rng.choice([-CORNER_Y, CORNER_Y])
    if restart == "kick_in":
        return rng.uniform(MIN_KICK_IN_X, MAX_KICK_IN_X), rng.choice([-TOUCH_LINE_Y, TOUCH_LINE_Y])
    x, y = rng.uniform(MIN_BALL_X, MAX_BALL_X), rng.uniform(-MAX_BALL_Y, MAX_BALL_Y)
    return min(x, AREA_FRONT_X) if abs(y) < AREA_HALF_WIDTH else x, y


def is_ball_lost(cycle: Cycle, sign: int) -> bool:
    """Whether a defender alone has the ball, and it is not rolling on towards the goal."""
    x, y, velocity_x, _ = cycle.ball
    ours, theirs = (
        min(math.dist(position, (x, y)) for position in team.values())
        for team in list(cycle.teams.values())[::sign]
    )
    return theirs < CONTROL_DISTANCE < ours and sign * velocity_x < MIN_ADVANCING_SPEED


def play_episode(cycles: Iterator[Cycle], set_play: SetPlay) -> bool:
    """Waits for the set play to be taken, and returns whether it leads to a goal."""
    while set_play.get_play_mode() not in next(cycles).calls:
        pass
    while not next(cycles).calls:
        pass
    for _ in range(MAX_CYCLES_AFTER_KICK):
        cycle = next(cycles)
        if cycle.calls or is_ball_lost(cycle, set_play.get_direction()):
            return any(call.startswith(f"goal_{set_play.taker[0]}_") for call in cycle.calls)
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kicks", type=int, default=100)
    parser.add_argument("--restart", choices=RESTARTS, nargs="+", default=["free_kick"])
    parser.add_argument("--taker", choices=SIDES, nargs="+", default=["left"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--port", type=int, default=6001)
    options = parser.parse_args()
    trainer, rng = Trainer(options.port), random.Random(options.seed)
    cycles = trainer.iter_cycles()
    names = next(list(cycle.teams) for cycle in cycles if "play_on" in cycle.calls)
    set_plays = [SetPlay(*pair) for pair in itertools.product(options.restart, options.taker)]
    for set_play in set_plays * options.kicks:
        trainer.place_objects(names, set_play, rng)
        set_play.kicks += 1
        set_play.goals += play_episode(cycles, set_play)
    result = {
        "kicks": sum(set_play.kicks for set_play in set_plays),
        "goals": sum(set_play.goals for set_play in set_plays),
        "set_plays": [asdict(set_play) for set_play in set_plays],
        # A crash or a red card leaves a team short, which biases the counts.
        "player_counts": {name: len(team) for name, team in next(cycles).teams.items()},
    }
    print(json.dumps(result), flush=True)
    trainer.send_command("(change_mode time_over)")
    trainer.send_command("(done)")
    trainer.send_command("(bye)")


if __name__ == "__main__":
    main()
