"""lm-evaluation-harness as a peer. `ask` runs this file in the peer's own environment."""

import json
import math
import subprocess
import sys
import time

REQUIREMENTS = ["lm_eval==0.4.13", "accelerate"]


def ask(**request):
    """For each batch size, the seconds that the peer's model class took, loading aside, and its outputs."""
    from benchmarks.frame import peer_python

    command = [peer_python("lm-eval", *REQUIREMENTS), "-P", __file__]
    done = subprocess.run(command, input=json.dumps(request), capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout.splitlines()[-1])


def bits_per_byte(log_likelihoods, texts):
    return -sum(log_likelihoods) / math.log(2) / sum(len(text.encode()) for text in texts)


def answer(model, batch_sizes, texts=(), conversations=(), max_tokens=0):
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    peer = HFLM(model, device="cpu", dtype="float32")
    if texts:
        kind, arguments = "loglikelihood_rolling", [(text,) for text in texts]
    else:
        settings = {"until": [], "do_sample": False, "max_gen_toks": max_tokens}
        kind, arguments = (
            "generate_until",
            [(peer.apply_chat_template(each), settings) for each in conversations],
        )
    requests = [Instance(kind, {}, each, index) for index, each in enumerate(arguments)]
    getattr(peer, kind)(requests[:1], disable_tqdm=True)
    for size in batch_sizes:
        peer.batch_size_per_gpu, start = size, time.perf_counter()
        outputs = getattr(peer, kind)(requests, disable_tqdm=True)
        yield {"batch_size": size, "seconds": time.perf_counter() - start, "outputs": outputs}


if __name__ == "__main__":
    print(json.dumps(list(answer(**json.load(sys.stdin)))))
