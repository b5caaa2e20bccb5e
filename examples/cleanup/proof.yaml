tree: finally.xml
properties:
  - name: What was gripped is released
    never: between(Grip, Release) && !active(job)
    assume: '!failed(Release)'
