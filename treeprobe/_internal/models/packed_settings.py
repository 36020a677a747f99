"""Which settings of a config the packed models are known to compute as transformers does."""

from typing import Any

# Each may have any value: it is modelled, or it cannot change a hidden state.
_ANY_MODEL = """
    model_type architectures transformers_version dtype torch_dtype _name_or_path name_or_path
    tokenizer_class vocab_size bos_token_id eos_token_id eos_token_ids pad_token_id sep_token_id
    cls_token_id unk_token_id mask_token_id decoder_start_token_id initializer_range use_cache
    output_past output_attentions output_hidden_states return_dict gradient_checkpointing
    chunk_size_feed_forward tie_word_embeddings torchscript use_bfloat16 tf_legacy_loss
    id2label label2id num_labels _num_labels problem_type finetuning_task task_specific_params
    prefix max_length min_length do_sample early_stopping num_beams num_beam_groups temperature
    top_k top_p typical_p diversity_penalty repetition_penalty length_penalty bad_words_ids
    no_repeat_ngram_size encoder_no_repeat_ngram_size num_return_sequences output_scores
    return_dict_in_generate forced_bos_token_id forced_eos_token_id remove_invalid_values
    exponential_decay_length_penalty suppress_tokens begin_suppress_tokens
""".split()
_BERT = """
    hidden_size num_hidden_layers num_attention_heads intermediate_size max_position_embeddings
    type_vocab_size layer_norm_eps hidden_dropout_prob attention_probs_dropout_prob
    classifier_dropout pooler_fc_size pooler_num_attention_heads pooler_num_fc_layers
    pooler_size_per_head pooler_type
""".split()
_GPT2 = """
    n_embd n_layer n_head n_inner n_positions n_ctx layer_norm_epsilon attn_pdrop embd_pdrop
    resid_pdrop summary_type summary_use_proj summary_activation summary_proj_to_labels
    summary_first_dropout n_special predict_special_tokens
""".split()

# Each must have this value.
_ANY_USUAL: dict[str, Any] = {
    "is_encoder_decoder": False, "add_cross_attention": False, "tie_encoder_decoder": False,
    "cross_attention_hidden_size": None, "pruned_heads": {}, "is_decoder": False,
}  # fmt: skip
_BERT_USUAL = {
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "directionality": "bidi",
}
_GPT2_USUAL = {
    "activation_function": "gelu_new", "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False, "reorder_and_upcast_attn": False,
}  # fmt: skip

_KNOWN: dict[str, tuple[list[str], dict[str, Any]]] = {
    **dict.fromkeys(("bert", "roberta", "xlm-roberta"), (_BERT, _BERT_USUAL)),
    "gpt2": (_GPT2, _GPT2_USUAL),
}


def unmatched_setting(config: Any) -> str:
    """The first setting that keeps a model off the packed path, or nothing."""
    if config.model_type not in _KNOWN:
        return f"model_type: {config.model_type}"
    free, usual = _KNOWN[config.model_type]
    usual = _ANY_USUAL | usual
    for key, value in config.to_dict().items():
        if key not in free and key not in _ANY_MODEL and not (key in usual and value == usual[key]):
            return f"{key}: {value}"[:80]
    return ""
