FROM python:3.11-slim

# LightGBM needs OpenMP. Debian keeps one version of a package, so a pin would soon break the build.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 user

USER 1000
ENV HOME=/home/user
ENV PATH=$HOME/venv/bin:$PATH
WORKDIR $HOME/app

# PyPI's torch for Linux brings several GB of CUDA, so the CPU build goes in first.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY --chown=1000 requirements.txt ./
RUN python -m venv "$HOME/venv" \
    && pip install --no-cache-dir --no-deps --index-url "$TORCH_INDEX" "$(grep ^torch== requirements.txt)" \
    && pip install --no-cache-dir -r requirements.txt

COPY --chown=1000 app.py LICENSE ./
COPY --chown=1000 humor humor
COPY --chown=1000 assets assets

# Empty for the built-in model. A Hub model is fetched now, so that nothing is at start.
ARG HUMOR_MODEL=""
ENV HUMOR_MODEL=$HUMOR_MODEL
RUN --mount=type=secret,id=HF_TOKEN,mode=0444 \
    HF_TOKEN_PATH=/run/secrets/HF_TOKEN python -m humor predict "Hola"

ENV HF_HUB_OFFLINE=1 GRADIO_SERVER_NAME=0.0.0.0 GRADIO_SERVER_PORT=7860
EXPOSE 7860
HEALTHCHECK --interval=30s --timeout=10s --start-period=120s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:7860/config')"]
CMD ["python", "app.py"]
