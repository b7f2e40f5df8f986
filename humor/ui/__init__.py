"""The page. Views turn results into HTML; the tabs only wire them to Gradio."""
