"""Endings with and without tablebases, against python-chess's reading of the same tables."""

import random
import shutil
import subprocess

import chess
import chess.engine
import chess.syzygy
import pytest

QUICK = chess.engine.Limit(depth=2)


@pytest.fixture
def syzygy_directory(shared):
    return shared / "data/syzygy"


@pytest.fixture
def tables(syzygy_directory):
    with chess.syzygy.open_tablebase(str(syzygy_directory)) as tables:
        yield tables


@pytest.fixture
def engine(diglot):
    with chess.engine.SimpleEngine.popen_uci(diglot) as engine:
        engine.configure({"Hash": 4})
        yield engine


def create_random_endgame(rng, letters=None):
    while True:
        board = chess.Board.empty()
        board.turn = rng.choice([chess.WHITE, chess.BLACK])
        pieces = ["K", "k", *(letters or rng.choices("QRBNPPqrbnpp", k=2))]
        for square, letter in zip(rng.sample(range(64), len(pieces)), pieces, strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(letter))
        if board.is_valid() and not board.is_game_over():
            return board


def after(board, move):
    board = board.copy(stack=False)
    board.push(move)
    return board


def result(tables, board):
    """1, 0 or -1 for the side to move, under the fifty-move rule. A distance may be one ply short."""
    if board.is_checkmate():
        return -1
    distance = 0 if board.is_game_over() or board.halfmove_clock >= 100 else tables.probe_dtz(board)
    zeroing_at = board.halfmove_clock + abs(distance)
    if distance == 0 or zeroing_at > 100:
        return 0
    if zeroing_at == 100:
        best = 1 if distance > 0 else 0
        return best - all(-result(tables, after(board, move)) < best for move in board.legal_moves)
    return 1 if distance > 0 else -1


def test_tablebase_result_is_kept_and_shown_at_any_halfmove_clock(engine, syzygy_directory, tables):
    engine.configure({"SyzygyPath": str(syzygy_directory)})
    rng = random.Random(1)
    boards = [chess.Board("8/n7/8/2R5/3K4/8/4k3/8 w - - 96 1")]
    for _ in range(2000):
        board = create_random_endgame(rng)
        distance = abs(tables.probe_dtz(board))
        on_the_edge = 100 - distance + rng.choice([-1, 0, 0, 1])
        board.halfmove_clock = min(on_the_edge, 99) if 0 < distance <= 5 else rng.choice([0, 0, 97])
        boards.append(board)
    for board in boards:
        found, expected = engine.play(board, QUICK, info=chess.engine.INFO_SCORE), result(tables, board)
        assert -result(tables, after(board, found.move)) == expected, board.fen()
        assert round(found.info["score"].relative.score(mate_score=20000) / 20000) == expected, board.fen()


def test_tablebase_result_is_kept_without_dtz(engine, syzygy_directory, tables, tmp_path):
    for path in syzygy_directory.glob("*.rtbw"):
        shutil.copy(path, tmp_path)
    engine.configure({"SyzygyPath": str(tmp_path)})
    rng = random.Random(2)
    for board in [chess.Board("2n5/2K5/1R6/k7/8/8/8/8 w - - 0 1"), *(create_random_endgame(rng) for _ in range(2000))]:
        assert -tables.probe_wdl(after(board, engine.play(board, QUICK).move)) == tables.probe_wdl(board), board.fen()


def test_fifty_move_rule_can_be_disabled(engine, syzygy_directory):
    engine.configure({"SyzygyPath": str(syzygy_directory), "Syzygy50MoveRule": False})
    assert engine.analyse(chess.Board("8/8/8/4k3/8/8/8/1NB1K3 w - - 90 1"), QUICK)["score"].white().score() > 19000


def test_probe_depth_applies_only_at_the_probe_limit(engine, syzygy_directory):
    def count_hits(depth, limit):
        engine.configure({"SyzygyPath": str(syzygy_directory), "SyzygyProbeDepth": depth, "SyzygyProbeLimit": limit})
        engine.configure({"Clear Hash": None})
        return engine.analyse(chess.Board("8/5k2/1r4p1/8/3R4/2P5/2K5/8 w"), chess.engine.Limit(depth=10))["tbhits"]

    assert count_hits(1, limit=4) > 2 * count_hits(100, limit=4)
    assert count_hits(1, limit=7) == count_hits(100, limit=7)


def test_few_file_descriptors_are_enough(diglot, syzygy_directory):
    rng = random.Random(3)
    script = "".join(f"position fen {create_random_endgame(rng).fen()}\ngo depth 1\n" for _ in range(200))
    command = ["sh", "-c", 'ulimit -n 12; exec "$0"', diglot]
    text = f"setoption name SyzygyPath value {syzygy_directory}\n{script}"
    out = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    assert out.count("bestmove") == 200
    assert "a table" not in out
    assert "tbhits 0" not in out


def test_analysis_names_a_tablebase_win(diglot, syzygy_directory):
    command = [diglot, "analyse", "8/8/8/4k3/8/8/8/1NB1K3 w", "--depth", "2", "--syzygy", syzygy_directory]
    assert " TB win " in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_tablebases_win_and_hold_against_stockfish(engine, syzygy_directory, tables):
    rng, limit = random.Random(1), chess.engine.Limit(nodes=3000)
    with chess.engine.SimpleEngine.popen_uci("stockfish") as theirs:
        for player in (engine, theirs):
            player.configure({"SyzygyPath": str(syzygy_directory)})
        for _ in range(40):
            board = create_random_endgame(rng)
            start, verdict = board.fen(), tables.probe_wdl(board)
            us = board.turn if verdict >= 0 else not board.turn
            while not (board.is_game_over() or board.is_repetition() or board.is_fifty_moves()):
                board.push((engine if board.turn == us else theirs).play(board, limit).move)
            assert (board.turn if board.is_checkmate() else None) == (None if abs(verdict) < 2 else not us), start


@pytest.mark.parametrize("letters", ["P", "p", "NN", "Rb", "Rn", "Rr", "Qq", "BN", "BB", "Qr"])
def test_known_endgames_are_evaluated_correctly_without_tables(engine, tables, letters):
    rng, wrong = random.Random(4), 0
    for _ in range(40):
        board = create_random_endgame(rng, letters)
        verdict = tables.probe_wdl(board)
        score = engine.analyse(board, chess.engine.Limit(nodes=20000))["score"].relative.score(mate_score=20000)
        is_long_win = letters in ("Rb", "Rn") and verdict != 0
        wrong += not is_long_win and (abs(score) > 30 if verdict == 0 else score * verdict <= 400)
    assert wrong <= 1
