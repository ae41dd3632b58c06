"""The rival of bench_webcam.py, run in its own environment: a video's path in, a line of JSON out."""

import json
import sys
from time import process_time

import cv2
import mediapipe

cv2.setNumThreads(1)
for path in sys.stdin:
    video, tips, spent = cv2.VideoCapture(path.strip()), [], 0.0
    with mediapipe.solutions.hands.Hands(max_num_hands=1) as hands:
        while (image := video.read()[1]) is not None:
            started = process_time()
            found = hands.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)).multi_hand_landmarks
            spent += process_time() - started if tips else 0.0  # the first frame loads the model
            tip = found[0].landmark[8] if found else None
            tips.append([tip.x * image.shape[1], tip.y * image.shape[0]] if tip else [None, None])
    print(json.dumps([tips, spent]), flush=True)
