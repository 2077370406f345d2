"""Pretrained sentence encoders: finding and running them, their cache, and fine-tuning."""
