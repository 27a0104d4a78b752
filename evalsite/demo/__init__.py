"""A made-up bank's assistant, a judge that works by rules, and a suite that evaluates them."""
