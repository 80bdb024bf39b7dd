import json


def outcome(result):
    """All that a seed fixes."""
    history = [{name: value for name, value in row.items() if name != "seconds"} for row in result.logbook]
    return json.dumps([result.arcs, result.score, result.stop_reason, result.runners_up, history])
