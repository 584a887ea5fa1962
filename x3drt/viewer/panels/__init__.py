"""The panels drawn over the scene, with Dear ImGui."""
