DATASET = sums.csv
JURY = jury.json
ENDPOINTS = endpoints.json
GATE_FLAGS = --min-pass-rate 0.8

include oj.mk
