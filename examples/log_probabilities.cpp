// From C++: draw a token and report the five likeliest, as a server with `logprobs` does.
// c++ -std=c++17 log_probabilities.cpp $(pkg-config --cflags --libs topkp)
#include <topkp.h>

#include <array>
#include <iostream>
#include <memory>

int main() {
    tkp_error error;
    tkp_context *created = nullptr;
    if (tkp_context_create(nullptr, &created, &error) != TKP_OK) {
        std::cerr << error.message << '\n';
        return 1;
    }
    const std::unique_ptr<tkp_context, decltype(&tkp_context_destroy)> context(created,
                                                                               tkp_context_destroy);

    const std::array<float, 8> logits{0.5F, 2.0F, -1.0F, 3.0F, 1.0F, -4.0F, 2.5F, 0.0F};
    const tkp_batch batch{logits.data(), TKP_FLOAT32, 1, logits.size(), 0, nullptr};
    tkp_params params = TKP_PARAMS_INIT;
    params.top_p = 0.9;

    // Raw ones are the model's own, whatever top-p then drops.
    std::array<int32_t, 5> ids{};
    std::array<float, 5> likeliest{};
    float drawn = 0;
    const tkp_logprobs logprobs{TKP_LOGPROBS_RAW, &drawn,           ids.size(),
                                ids.data(),       likeliest.data(), nullptr};
    const double uniform = 0.5;
    int32_t token = 0;
    if (tkp_sample_logprobs(context.get(), &batch, &params, 1, &uniform, &token, &logprobs,
                            &error) != TKP_OK) {
        std::cerr << error.message << '\n';
        return 1;
    }
    std::cout << "token " << token << ' ' << drawn << '\n';
    for (size_t rank = 0; rank < ids.size(); rank++)
        std::cout << ids.at(rank) << ' ' << likeliest.at(rank) << '\n';
}
