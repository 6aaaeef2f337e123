// Times llama.cpp: `reference MODEL THREADS`, then a line "PROMPT_TOKENS REPLY_TOKENS" in and a
// line "PROMPT_SECONDS REPLY_SECONDS" out for each run. As in llama-bench, the tokens are
// arbitrary and nothing is sampled.

#include <chrono>
#include <iostream>
#include <llama.h>
#include <vector>

static double decode(llama_context *context, std::vector<llama_token> tokens) {
    auto start = std::chrono::steady_clock::now();
    if (llama_decode(context, llama_batch_get_one(tokens.data(), tokens.size())) != 0) {
        std::exit(1);
    }
    llama_synchronize(context);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main(int argc, char **argv) {
    llama_backend_init();
    llama_model *model = argc == 3 ? llama_model_load_from_file(argv[1], llama_model_default_params()) : nullptr;
    if (!model) {
        return 1;
    }
    llama_context_params settings = llama_context_default_params();
    settings.n_ctx = settings.n_batch = 4096;
    settings.n_threads = settings.n_threads_batch = std::stoi(argv[2]);
    llama_context *context = llama_init_from_model(model, settings);
    for (int prompt, reply; context && std::cin >> prompt >> reply;) {
        llama_memory_clear(llama_get_memory(context), false);
        std::vector<llama_token> tokens(prompt);
        for (llama_token &token : tokens) {
            token = 300 + std::rand() % 10000;
        }
        double reading = decode(context, tokens), writing = 0;
        for (int step = 0; step < reply; step++) {
            writing += decode(context, {300 + step});
        }
        std::cout << reading << ' ' << writing << std::endl;
    }
}
