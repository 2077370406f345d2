"""Invented X-ray reports, in which findings are more often denied than found."""

import random

FINDINGS = {"effusion": 0.3, "nodule": 0.15, "fracture": 0.04}
_FILLER = ["The lungs are clear", "The aorta is tortuous", "There is a catheter", "Bones are thin"]


def reports(count, seed=0):
    """Texts, and their findings. One effusion in three is only called fluid."""
    draw, texts, labels = random.Random(seed), [], []
    for number in range(count):
        found = tuple(name for name, share in FINDINGS.items() if draw.random() < share)
        sentences = [*draw.sample(_FILLER, 2), f"Study {number}"]
        for name in FINDINGS:
            if name in found:
                word = "fluid" if name == "effusion" and draw.random() < 1 / 3 else name
                sentences.append(f"There is a small {word}")
            elif draw.random() < 0.7:
                sentences.append(draw.choice([f"There is no {name}", f"A {name} is not seen"]))
        draw.shuffle(sentences)
        texts.append(". ".join(sentences) + ".")
        labels.append(found)
    return texts, labels
