"""Runs a ChatDev workflow against a mock model, with a person who answers each question."""


def model_environment(model):
    return {"MAC_ALLOW_UNSAFE_CODE_EXECUTION": "1", "API_KEY": "key-for-the-mock",
            "BASE_URL": model.base_url, "OPENAI_BASE_URL": model.base_url,
            "GOOGLE_GEMINI_BASE_URL": model.url, "MODEL_NAME": "m"}


def run_with_answers(weir, model, file, task, answer=None):
    """Returns the run's JSON once it has ended."""
    env = model_environment(model)
    run = weir.json("run", file, "--input", task, env=env, exits=None)
    while run["status"] == "waiting":
        weir("answer", run["id"], "--prompt", run["prompts"][0]["id"], answer(), env=env)
        run = weir.json("wait", run["id"], env=env, exits=None)
    return run
