"""The shared black-box cases and public test data."""

import io
import subprocess
import sys

import chess
import chess.pgn
import chess.polyglot
import pytest


def output(*command, text=None):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def games(text):
    stream = io.StringIO(text)
    return list(iter(lambda: chess.pgn.read_game(stream), None))


def test_the_black_box_cases(diglot, shared):
    result = subprocess.run(
        [sys.executable, shared / "tools/check_engine.py", diglot], capture_output=True, check=False
    )
    assert result.returncode == 0, result.stdout.decode()


@pytest.mark.parametrize(("name", "chess960", "largest"), [("chess", "false", 2e8), ("chess960", "true", 2e6)])
def test_perft(diglot, shared, name, chess960, largest):
    script, expected = [f"setoption name UCI_Chess960 value {chess960}"], []
    for line in (shared / f"data/perft/{name}.epd").read_text().splitlines():
        fen, *counts = line.split(";")
        for depth, count in (entry.split() for entry in counts):
            if int(count) <= largest:
                script += [f"position fen {fen}", f"go perft {depth[1:]}"]
                expected.append(f"Nodes searched: {count}")
    assert [line for line in output(diglot, text="\n".join(script)).splitlines() if "Nodes" in line] == expected


@pytest.mark.parametrize("variant", ["crazyhouse", "atomic", "antichess", "horde", "racingkings"])
def test_variant_perft(diglot, shared, variant):
    script, expected = [f"setoption name UCI_Variant value {variant}"], []
    for line in (shared / f"data/perft/{variant}.perft").read_text().splitlines():
        match line.split():
            case ["id", name]:
                script.append(f"setoption name UCI_Chess960 value {'960' in name}")
            case ["epd", *fields]:
                script.append(f"position fen {' '.join(fields)}")
            case ["perft", depth, count] if int(count) <= 2e7:
                script.append(f"go perft {depth}")
                expected.append(f"Nodes searched: {count}")
    lines = output(diglot, text="\n".join(script)).splitlines()
    assert expected
    assert [line for line in lines if line.startswith(("Nodes", "info"))] == expected


def test_analysed_games_round_trip(diglot, shared):
    for path in (shared / "data/pgn").glob("*.pgn"):
        analysed = games(output(diglot, "analyse", path, "--depth", "4"))
        for before, after in zip(games(path.read_text(encoding="utf-8-sig")), analysed, strict=True):
            assert not after.errors
            assert dict(before.headers).items() <= dict(after.headers).items()
            assert list(after.mainline_moves()) == list(before.mainline_moves())
            assert all((node.eval() is None) == node.board().is_game_over() for node in after.mainline())


def test_a_built_book_round_trips(diglot, shared, tmp_path):
    path = shared / "data/pgn/kasparov-deep-blue-1997.pgn"
    output(diglot, "book", "build", path, "--output", tmp_path / "book.bin")
    with chess.polyglot.open_reader(tmp_path / "book.bin") as book:
        for game in games(path.read_text()):
            for node in list(game.mainline())[:30]:
                assert node.move in [entry.move for entry in book.find_all(node.parent.board())]
