"""python-chess as the client, over each protocol."""

import logging

import chess
import chess.engine
import chess.variant
import pytest

BOARDS = {
    "chess": chess.Board,
    "chess960": lambda: chess.Board.from_chess960_pos(77),
    "3check": chess.variant.ThreeCheckBoard,
    "kingofthehill": chess.variant.KingOfTheHillBoard,
    "crazyhouse": chess.variant.CrazyhouseBoard,
    "atomic": chess.variant.AtomicBoard,
    "antichess": chess.variant.AntichessBoard,
    "horde": chess.variant.HordeBoard,
    "racingkings": chess.variant.RacingKingsBoard,
}


@pytest.fixture(params=["uci", "xboard"])
def engine(request, diglot, caplog):
    with getattr(chess.engine.SimpleEngine, f"popen_{request.param}")(diglot) as engine:
        yield engine
    warnings = [record.getMessage() for record in caplog.get_records("call") if record.levelno >= logging.WARNING]
    # python-chess asks for the status of an analysis with `.`, and does not know the answer.
    assert [warning for warning in warnings if "'stat01: " not in warning] == []


@pytest.mark.parametrize("variant", BOARDS)
def test_a_game_with_pondering(engine, diglot, variant):
    board = BOARDS[variant]()
    clock = chess.engine.Limit(white_clock=0.5, black_clock=0.5, white_inc=0.01, black_inc=0.01)
    with chess.engine.SimpleEngine.popen_uci(diglot) as opponent:
        while not board.is_game_over(claim_draw=True):
            result = engine.play(board, clock, ponder=True, info=chess.engine.INFO_ALL)
            assert result.info["pv"][0] == result.move
            board.push(result.move)
            if not board.is_game_over():
                board.push(opponent.play(board, chess.engine.Limit(depth=2)).move)
    assert board.ply() > 4


@pytest.mark.parametrize("variant", BOARDS)
def test_analysis_keeps_to_the_root_moves(engine, variant):
    board = BOARDS[variant]()
    allowed = list(board.legal_moves)[-2:]
    with engine.analysis(board, root_moves=allowed) as analysis:
        info = next(info for info in analysis if info.get("depth", 0) >= 8)
    assert info["pv"][0] in allowed
    assert engine.analyse(board, chess.engine.Limit(depth=5))["depth"] >= 5


def test_mate_scores(engine):
    info = engine.analyse(chess.Board("7k/8/5K2/8/8/8/8/R7 b - - 0 1"), chess.engine.Limit(depth=10))
    assert info["score"].white() == chess.engine.Mate(2)
