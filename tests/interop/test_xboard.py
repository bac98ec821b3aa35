"""A real xboard under xvfb, which starts Diglot through `run.sh`, or is started by it."""

import os
import signal
import subprocess
import time

import chess.pgn
import pytest


# Debian's Fairy-Stockfish does not read xboard's castling in Chess960, and has no atomic. Diglot plays itself there, and
# where xboard lacks the rules.
@pytest.mark.parametrize(
    ("variant", "opponent"),
    [(variant, "fairy-stockfish") for variant in ("normal", "3check", "crazyhouse")]
    + [(variant, None) for variant in ("kingofthehill", "fischerandom", "atomic", "antichess", "horde", "racingkings")],
)
def test_a_game_to_its_end(run_sh, tmp_path, variant, opponent):
    options = {
        "fcp": f'"{run_sh}"', "scp": opponent or f'"{run_sh}" --movetime 5', "variant": variant, "matchGames": "1",
        "timeControl": "0:04", "timeIncrement": "0.05", "depth": "10",
        "saveGameFile": "game.pgn", "popupExitMessage": "false", "saveSettingsOnExit": "false",
        "animateMoving": "false", "ponderNextMove": "true",  "autoCallFlag": "false",
        "soundProgram": "",  # On a machine without a sound card the player fills stderr with complaints.
    }  # fmt: skip
    if variant in ("antichess", "horde", "racingkings"):
        options |= dict.fromkeys(("testLegality", "testClaims", "checkMates", "materialDraws"), "false")
    arguments = [part for name, value in options.items() for part in (f"-{name}", value)]
    command = ["xvfb-run", "-a", "timeout", "90", "xboard", *arguments]
    errors = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stderr
    assert "cannot" not in errors, "xboard showed a dialog"
    with (tmp_path / "game.pgn").open() as file:
        game = chess.pgn.read_game(file)
    assert game.headers["White"].startswith("Diglot")
    assert not game.errors
    assert game.end().board().outcome(claim_draw=True).result() == game.headers["Result"]
    assert "False" not in str(game)


@pytest.fixture
def first_move(run_sh, tmp_path):
    """Opens a game, closes xboard after the engine's first move, and returns the engine's log."""

    def play(*arguments):
        log = tmp_path / "both ' and \".log"
        log.unlink(missing_ok=True)
        command = ["xvfb-run", "-a", run_sh, "xboard", "--log", log, "--movetime", "50", *arguments]
        command += ["-saveSettingsFile", tmp_path / ".xboardrc"]
        with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as process:
            for _ in range(300):
                if log.exists() and "> move" in log.read_text():
                    break
                time.sleep(0.1)
            time.sleep(0.3)
            subprocess.run(["pkill", "--session", str(process.pid), "--exact", "xboard"], check=True)
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        return log.read_text()

    return play


def test_the_engine_starts_as_black_and_knows_the_checks(first_move):
    log = first_move("--variant", "3check", "--fen", "4kb2/8/8/8/8/8/8/4K3 b - - 3+1 0 9", "--book")
    assert "> move f8b4\n" in log
    assert "< result 0-1" in log


def test_the_king_wins_on_the_hill(first_move):
    log = first_move("--variant", "koth", "--fen", "8/8/2k5/8/8/8/8/4K3 b - - 0 9")
    assert "> move c6d5\n" in log
    assert "> 0-1 {Black brings the king to the hill}" in log


def test_a_chess960_fen_keeps_its_castling(first_move):
    log = first_move("--colour", "black", "--fen", "1r4kr/pppppppp/8/8/8/8/PPPPPPPP/1R4KR w KQkq - 0 1")
    assert "< variant fischerandom" in log
    assert " w HBhb " in log


def test_flags_do_not_become_settings(first_move, tmp_path):
    log = first_move("--colour=black", "--clock", "7+3", "--hash", "9", "--threads", "2")
    assert "< level 0 7 3" in log
    assert "< memory" not in log
    assert "< cores" not in log
    assert not (tmp_path / ".xboardrc").exists()
    first_move("--colour=black", "--hash", "9")
    assert "memory=0" not in (tmp_path / ".xboardrc").read_text()


def test_the_hill_is_played_from_the_start(first_move):
    log = first_move("--variant", "koth", "--colour", "black")
    assert "> setup " in log
    assert "> move " in log
