"""Generates text with GPT-2, with topkp in place of transformers' warpers."""

import topkp.transformers
from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed

MODEL = "openai-community/gpt2"

tokenizer = AutoTokenizer.from_pretrained(MODEL)
model = AutoModelForCausalLM.from_pretrained(MODEL)
inputs = tokenizer("The harbour was empty, and", return_tensors="pt")

set_seed(0)
output = topkp.transformers.generate(
    model, **inputs, temperature=0.8, top_p=0.95, max_new_tokens=20
)
print(tokenizer.decode(output[0]))
