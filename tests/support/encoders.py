"""A tiny encoder with random weights, laid out as sentence-transformers saves one."""

import json

from support import synthetic

WORDS = [*synthetic.FILLER, *sum(synthetic.TELLING.values(), []), "query", ":", "."]  # noqa: RUF017


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def tiny_encoder(folder, pooling=None, max_length=32):
    """The words of one class, and its name, have like embeddings."""
    import torch
    import transformers

    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    vocabulary = {word: n for n, word in enumerate([*special, *WORDS, *synthetic.CLASSES])}
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(vocabulary), num_hidden_layers=3, **sizes)
    network = transformers.BertModel(config)
    embeddings = network.embeddings.word_embeddings.weight.data
    for name, words in synthetic.TELLING.items():
        embeddings[[vocabulary[word] for word in [name, *words]]] += 0.1 * torch.randn(32)
    network.save_pretrained(folder)
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    modules = {"": "Transformer", "1_Pooling": "Pooling"}
    write_json(
        folder / "modules.json",
        [
            {"path": path, "type": f"sentence_transformers.models.{kind}"}
            for path, kind in modules.items()
        ],
    )
    write_json(folder / "1_Pooling/config.json", pooling or {"pooling_mode_mean_tokens": True})
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": max_length})
    (folder / "README.md").write_text("---\nlicense: cc0-1.0\n---\n")
    return folder
