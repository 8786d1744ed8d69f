static const tkp_rule default_rules[] = {
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 1, 65536, 200, 4194304, "sampled", NULL},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 1, 4194304, 400, 4194304, "sampled", NULL},
};
