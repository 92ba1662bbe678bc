"""The python-func node of state.yaml."""


def count(state, config):
    with open("ledger", "a") as ledger:
        print(f"count({state['count']})", file=ledger)
    return {"count": state["count"] + 1}
