import math

from tests.servers import options

ONE = ("--llm", "a", "--voting", "majority")


def shown(server):
    return [{text.split()[-1] for text in options(prompt)} for prompt in server.prompts("a")]


def saying_yes(**probability):
    def reply(model, prompt, _):
        if model == "a":
            return "[0]"
        p = next(p for word, p in probability.items() if word in prompt)
        top = [{"token": "yes", "logprob": math.log(p)}, {"token": "no", "logprob": math.log(1 - p)}]
        word = "yes" if p > 0.5 else "no"
        return {"message": {"content": word}, "logprobs": [{"token": word, "top_logprobs": top}]}

    return reply


def test_cosine_keeps_the_top_n(ask, server):
    ask(*ONE, "--refinement", "cosine", "--top-n", 2)
    assert shown(server) == [{"North", "South"}]


def test_reciprocal_drops_an_option_that_prefers_others(ask, server):
    rivals = ["Saint Peter Church Hall", "Peter Chapel South", "Saint Chapel South"]
    ask(*ONE, "--refinement", "reciprocal", "--top-k", 2, ours=rivals)
    (prompt,) = [prompt for prompt in server.prompts() if "Church Hall" in prompt]
    assert [text.split()[-1] for text in options(prompt)] == ["North"]


def test_compare_orders_by_wins_over_all_pairs(ask, server):
    def reply(model, prompt, _):
        ranks = [["East", "South", "North"].index(text.split()[-1]) for text in options(prompt)]
        return f"[{ranks.index(min(ranks)) + 1}]"

    server.reply = reply
    ask(*ONE, "--refinement", "compare", "--refiner", "b", "--top-n", 2)
    assert (shown(server), len(server.prompts("b"))) == ([{"East", "South"}], 3)


def test_match_keeps_what_the_model_says_yes_to(ask, server):
    server.reply = saying_yes(North=0.2, South=0.6, East=0.9)
    ask(*ONE, "--refinement", "match", "--refiner", "b", "--top-n", 1)
    assert shown(server) == [{"South", "East"}]


def test_hybrid_ranks_the_survivors_by_the_probability_of_yes(ask, server):
    server.reply = saying_yes(North=0.2, South=0.6, East=0.9)
    ask(*ONE, "--refinement", "hybrid", "--refiner", "b", "--top-n", 1)
    assert shown(server) == [{"East"}]


def test_a_failed_match_call_drops_no_option(ask, server):
    server.reply = lambda model, *_: "[0]" if model == "a" else "perhaps"
    ask(*ONE, "--refinement", "match", "--refiner", "b")
    assert shown(server) == [{"North", "South", "East"}]
