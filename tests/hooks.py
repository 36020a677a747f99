"""Patching by hooks on plain transformers, one sentence at a time. It shares no code with ours."""

import math
import re
from contextlib import contextmanager

import torch
import transformers

MARK = re.compile(r"\[(\w+): ([^\]]*)\]")


def unmarked(marked):
    """The text, and each mark's characters."""
    text, spans, position = "", {}, 0
    for match in MARK.finditer(marked):
        text += marked[position : match.start()]
        spans[match[1]], position = (len(text), len(text := text + match[2])), match.end()
    return text + marked[position:], spans


class Hooked:
    def __init__(self, folder, is_decoder=True):
        auto = transformers.AutoModelForCausalLM if is_decoder else transformers.AutoModel
        self.model = auto.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager")
        self.tokenizer, self.is_decoder = (
            transformers.AutoTokenizer.from_pretrained(folder),
            is_decoder,
        )
        depth, lists = self.model.config.num_hidden_layers, self.model.modules()
        self.blocks = next(
            m for m in lists if isinstance(m, torch.nn.ModuleList) and len(m) == depth
        )

    def pieces(self, text, spans):
        """The ids, and the positions of each mark's pieces."""
        found = self.tokenizer(
            text, return_offsets_mapping=True, add_special_tokens=not self.is_decoder
        )
        start = [self.tokenizer.bos_token_id] * self.is_decoder
        offsets = list(enumerate(found["offset_mapping"], start=len(start)))
        places = {
            n: [at for at, (a, b) in offsets if b > low and a < high]
            for n, (low, high) in spans.items()
        }
        return start + found["input_ids"], places

    @contextmanager
    def replacing(self, layer, position, vector):
        def replace(_, args):
            state = args[0].clone()
            state[0, position] = vector
            return state, *args[1:]

        is_last = layer == len(self.blocks)
        module = self.model.get_output_embeddings() if is_last else self.blocks[layer]
        with module.register_forward_pre_hook(replace):
            yield

    @torch.no_grad()
    def run(self, ids):
        return self.model(torch.tensor([ids]), output_hidden_states=True, use_cache=False)

    def vector(self, marked, layer, site):
        ids, places = self.pieces(*unmarked(marked))
        return self.run(ids).hidden_states[layer][0, places[site][-1]]

    def bits(self, ids, places):
        logs = self.run(ids).logits[0].log_softmax(-1)
        return sum(float(logs[at - 1, ids[at]]) for at in places) / math.log(2)

    def odds(self, marked, first, second):
        def of(ending):
            text = unmarked(marked)[0]
            ids, _ = self.pieces(text + " " * ending[0].isalnum() + ending, {})
            return self.bits(ids, range(len(self.pieces(text, {})[0]), len(ids)))

        return of(first) - of(second)

    def surprisal(self, marked, region):
        ids, places = self.pieces(*unmarked(marked))
        return -self.bits(ids, places[region])

    def distance(self, marked, pair, probe):
        ids, places = self.pieces(*unmarked(marked))
        block = self.blocks[probe.encoding.layer]
        seen = []
        with block.register_forward_pre_hook(lambda _, args: seen.append(args[0][0])):
            self.run(ids)
        first, second = (seen[0][places[name]].mean(0).numpy() for name in pair)
        return float((((first - second) @ probe.projection) ** 2).sum())

    def effect(self, base, source, layer, site, outcome, part=lambda difference: difference):
        """With the total. `outcome` takes a marked sentence."""
        own, other = (self.vector(each, layer, site) for each in (base, source))
        position = self.pieces(*unmarked(base))[1][site][-1]
        with self.replacing(layer, position, own + part(other - own)):
            patched = outcome(base)
        unpatched = outcome(base)
        return patched - unpatched, outcome(source) - unpatched
