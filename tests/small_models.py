"""Small models with random weights and a real tokenizer."""

import torch
import transformers

SMALL = {
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "intermediate_size": 48,
}


def small(folder, tokenizer, kind, head, **options):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tokenizer)
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **SMALL | options)
    model = head.from_config(config)
    for weight in model.parameters():
        weight.data += 0.15 * torch.randn_like(weight)
    model.save_pretrained(folder), tokenizer.save_pretrained(folder)
    return folder
