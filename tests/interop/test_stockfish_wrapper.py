"""The `stockfish` package, a wrapper that many scripts use."""

from stockfish import Stockfish

FEN = "r1bqkbnr/pppp1ppp/2n5/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR b KQkq - 3 3"


def test_wrapper_sets_a_position_and_gets_moves_and_evaluations(diglot):
    engine = Stockfish(diglot, depth=8)
    engine.set_fen_position(FEN)
    assert engine.get_fen_position() == FEN
    assert engine.get_evaluation()["type"] == "cp"
    assert abs(engine.get_static_eval()) < 3
    assert "| k |" in engine.get_board_visual()
    engine.make_moves_from_current_position(["g8f6"])
    assert engine.get_best_move() == "h5f7"
    assert engine.get_evaluation() == {"type": "mate", "value": 1}
    assert len(engine.get_top_moves(3)) == 3
    engine.flip()
    assert engine.get_best_move() == "h4f2"
    engine.set_skill_level(0)
    assert engine.get_best_move_time(50)


def test_remaining_methods_of_the_wrapper_return(diglot):
    engine = Stockfish(diglot, depth=6, num_nodes=2000)
    assert engine.get_perft(2)[0] == 400
    assert engine.is_move_legal("e2e4")
    assert not engine.is_move_legal("e2e5")
    assert engine.is_fen_valid(FEN)
    assert not engine.is_fen_valid("4k3/8/8/8/8/8/8/K3R3 w - - 0 1")
    engine.make_moves_from_start(["e2e4", "d7d5"])
    assert engine.get_what_is_on_square("e4") == Stockfish.Piece.WHITE_PAWN
    assert engine.will_move_be_a_capture("e4d5") == Stockfish.Capture.DIRECT_CAPTURE
    assert engine.does_current_engine_version_have_wdl_option()
    assert sum(engine.get_wdl_stats()) == 1000
    assert engine.get_evaluation(searchtime=20)["type"] == "cp"
    assert len(engine.get_top_moves(2, verbose=True, num_nodes=2000)) == 2
    engine.set_elo_rating(3190)
    assert engine.get_best_move(wtime=500, btime=500)
    assert len(engine.get_top_moves(2)) == 2
    engine.resume_full_strength()
    engine.update_engine_parameters({"Threads": 2, "Hash": 4})
    engine.reset_engine_parameters()
    engine.send_ucinewgame_command()
    assert engine.get_stockfish_major_version() >= 0
    for limit_type in ("depth", "nodes", "movetime", "perft"):
        assert engine.benchmark(Stockfish.BenchmarkParameters(limit=2, limitType=limit_type)).startswith("Nodes/second")
