# This project's settings. Flags and GAIA_PARTY_* variables win over them, and they win over your
# own config.yaml. `gaia-party settings` shows what is in force; docs/settings.md has the reference.
#
# Remove the "# " before a line to use it. Lines marked (consent) take effect only after each
# person who clones the project has allowed them, with `gaia-party trust`.
version: 1

# The discussion
# rounds: 4                        # of `gaia-party run`
# agenda: brainstorm               # `gaia-party agenda` lists them
# language: French
# scene: We run a city hotel with 140 rooms.
# vote: true
# teammates: true
# max_tokens: 200000               # wrap up and save after this many

# Who speaks
# backend: openai:my-model         # (consent)
# base_url: http://localhost:8000/v1   # (consent)
# timeout: 2m
# moderator_backend: local
# backends:                        # by label or id
#   Winston: claude                # (consent)
# read_project: true               # (consent) guests on an agent program may read your files

# Story parties
# party:
#   kickoff:
#     enabled: true
#     agents: [Winston, Amelia, Murat]
#   review:
#     enabled: true
#     consensus_required: true
#   retrospective:
#     retro_output: docs/sprints

# Unattended epics
# epic:
#   dev_backend: opencode          # (consent)
#   qa_backend: claude             # (consent)
#   test_command: cargo test       # (consent)
#   allowed_commands: [cargo test, cargo fmt]   # (consent)
#   paperclip: http://localhost:3100   # (consent)
#   max_retries: 3
#   task_timeout: 1h
