"""Basic mates without tablebases, against the defence that the tables give."""

import random

import chess
import chess.engine
import chess.syzygy
import pytest

from test_endings import after, create_random_endgame


def play_to_mate(engine, tables, board, limit):
    game = object()
    while not board.is_game_over() and not board.is_fifty_moves():
        if board.turn == chess.WHITE:
            board.push(engine.play(board, limit, game=game).move)
        else:
            board.push(max(board.legal_moves, key=lambda move: compute_resistance(tables, after(board, move))))
    return board.is_checkmate()


def compute_resistance(tables, board):
    return -tables.probe_wdl(board), tables.probe_dtz(board)


def count_conversions(diglot, shared, letters, options, limit):
    """How many of ten won positions end in mate."""
    rng, count, tried = random.Random(5), 0, 0
    with (
        chess.syzygy.open_tablebase(str(shared / "data/syzygy")) as tables,
        chess.engine.SimpleEngine.popen_uci(diglot) as engine,
    ):
        engine.configure({"Hash": 4, **options})
        while tried < 10:
            board = create_random_endgame(rng, letters)
            if board.turn == chess.WHITE and tables.probe_dtz(board) > 3:
                tried += 1
                count += play_to_mate(engine, tables, board, limit)
    return count


@pytest.mark.parametrize(("letters", "rating"), [("Q", 650), ("R", 1150)])
def test_a_low_level_mates_a_bare_king(diglot, shared, letters, rating):
    options = {"UCI_LimitStrength": True, "UCI_Elo": rating}
    assert count_conversions(diglot, shared, letters, options, chess.engine.Limit(nodes=5000)) >= 9


def test_kpk_is_converted(diglot, shared):
    assert count_conversions(diglot, shared, "P", {}, chess.engine.Limit(nodes=3000)) == 10


def test_two_bishops_mate(diglot, shared):
    assert count_conversions(diglot, shared, "BB", {}, chess.engine.Limit(nodes=50000)) >= 9


def test_kbnk_is_converted_at_any_node_limit(diglot, shared):
    assert count_conversions(diglot, shared, "BN", {}, chess.engine.Limit(nodes=100)) == 10


def test_a_queen_beats_a_rook(diglot, shared):
    assert count_conversions(diglot, shared, "Qr", {}, chess.engine.Limit(nodes=25000)) >= 8
