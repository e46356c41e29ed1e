"""Hides and labels what DETR finds in a video. It needs torch, torchvision and transformers.

python3 pipelines/detect.py VIDEO OUT.mkv
"""

import argparse
from pathlib import Path

import torch  # type: ignore[import-not-found]
from transformers import AutoModelForObjectDetection  # type: ignore[import-not-found]

import cudavision

WIDTH, HEIGHT, MIN_SCORE = 1024, 576, 0.7

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("video", type=Path)
parser.add_argument("output", type=Path, help="a Matroska file, of JPEG frames")
options = parser.parse_args()
output = str(options.output).replace("\\", "\\\\").replace('"', '\\"')
model = AutoModelForObjectDetection.from_pretrained("facebook/detr-resnet-50").eval()

for frame in cudavision.frames(
    f'uridecodebin uri="{options.video.resolve().as_uri()}"'
    f" ! cudatensor name=net width={WIDTH} height={HEIGHT} method=linear-antialias"
    " mean=0.485,0.456,0.406 std=0.229,0.224,0.225",
    then="cudaredact ! cudadraw ! videoconvert ! jpegenc ! matroskamux"
    f' ! filesink location="{output}"',
):
    tensor = torch.from_dlpack(frame.array("net"))
    with torch.no_grad():
        found = model.to(tensor.device)(tensor)
    # The last class is "nothing". A box is its centre and its size, as shares of the tensor's.
    scores, classes = found.logits[0].softmax(-1)[:, :-1].max(-1)
    boxes = found.pred_boxes[0].cpu() * torch.tensor([WIDTH, HEIGHT] * 2)
    boxes[:, :2] -= boxes[:, 2:] / 2
    for box, label, score in zip(boxes, classes.tolist(), scores.tolist()):
        if score >= MIN_SCORE:
            frame.add_region(*frame.from_tensor("net", box), model.config.id2label[label], score)
