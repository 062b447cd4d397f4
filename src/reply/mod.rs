//! Reading the JSON out of a model's reply.
