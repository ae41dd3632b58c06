"""The operator's page.

`server` serves it, `access` checks each request's token, and `api` turns requests into calls on the
`workbench`. A take's name, task and label are fixed when it begins (`takes`), on the page's pad or in one of
the camera `feeds`. Once it is signed, the `take_queue` hands it to `enrolments`, `attempt_outcomes` or a
`collection`, and keeps the outcome for the page.
"""
