apiVersion: sources.knative.dev/v1alpha1
kind: ConsulSource
metadata:
  name: consul
  namespace: compat-v2-mcp
spec:
  consul:
    address: http://127.0.0.1:28588
    maxConnections: 96
  resyncPeriod: 2s
  services:
    enabled: true
  signingSecret: signing
  sink:
    ref:
      apiVersion: eventing.knative.dev/v1
      kind: Broker
      name: default
---
apiVersion: sinks.knative.dev/v1alpha1
kind: IstioSink
metadata:
  annotations:
    consul.knative.dev/release-removals: earlier
  name: istio
  namespace: compat-v2-mcp
spec:
  delegations:
  - namespace: compat-v2-mcp-team
    services:
    - compat-v2-mcp-shop*
  deletionPolicy: Retain
  endpoints: Auto
  output: MCP
  removal:
    gracePeriod: 5m
    holdMinServices: 1
    holdPercent: 1
    holdTimeout: 24h
  services:
  - endpoints: Inline
    name: '*-inline'
  - hosts:
      tags:
      - blue
    name: compat-v2-mcp-web*
  sources:
  - name: consul
    signingSecret: signing
  virtualIPRange: 241.0.0.0/8
---
apiVersion: sinks.knative.dev/v1alpha1
kind: ServiceClaim
metadata:
  name: compat-v2-mcp-shop
  namespace: compat-v2-mcp-team
spec:
  podSelector:
    app: shop
  service: compat-v2-mcp-shop
  sink:
    name: istio
    namespace: compat-v2-mcp
---
apiVersion: sinks.knative.dev/v1alpha1
kind: ServiceClaim
metadata:
  name: compat-v2-mcp-shop-inline
  namespace: compat-v2-mcp-team
spec:
  service: compat-v2-mcp-shop-inline
  sink:
    name: istio
    namespace: compat-v2-mcp
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: consul-to-istio
  namespace: compat-v2-mcp
spec:
  broker: default
  filters:
  - prefix:
      type: dev.knative.consul.
  subscriber:
    ref:
      apiVersion: sinks.knative.dev/v1alpha1
      kind: IstioSink
      name: istio
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    consul.knative.dev/owner-uid: 3ae88ae6-2484-4d0e-b735-8551cbf3a4c3
    consul.knative.dev/report: '{"revision":"987b8a5a31d86aef","totals":{"services":11,"instances":19},"datacenter":"dc1"}'
    consul.knative.dev/sequence-floor: "01798698459884795046"
  labels:
    app.kubernetes.io/component: adapter
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/workload: consulsource-consul
  name: consulsource-consul
  namespace: compat-v2-mcp
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    consul.knative.dev/checkpoint: '{"sources":{"compat-v2-mcp/consul":{"sequence":"1798698449248547082","filter":"585f4e4e64d4e843","origin":{"datacenter":"dc1"},"heldSince":"2026-12-31T06:27:29.24996114Z","hold":{"kept":2,"size":9,"before":11,"last":"1798698449248547082","quiet":1000000000}}},"release":"earlier"}'
    consul.knative.dev/owner-uid: 839eed3b-b7ed-4dcd-b4ae-d0b3b91b776f
    consul.knative.dev/report: '{"revision":"86cb0ed24adbd467","generation":2,"totals":{"services":10,"instances":12},"sources":[{"name":"compat-v2-mcp/consul","state":"Heard","heldRemovals":2,"heldUntil":"2027-01-01T06:27:29Z"}],"mcp":{"istiods":[{"name":"istiod-1.istio-system","state":"Synced"}],"objects":"None"}}'
  labels:
    app.kubernetes.io/component: sink
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/workload: istiosink-istio
  name: istiosink-istio
  namespace: compat-v2-mcp
---
apiVersion: v1
binaryData:
  entries.v1.gz: H4sIAAAAAAAE/6SS0WoUMRSG2U5d2lyUEgRtQKyLSCkks5PZ7rgiFqzeC/oCaZLdTSdzMp3JzOz2KfoAPo3glQ8g4q13voS4s4ID273QyyTn/P93zp/PffRjB11Il+XC05rTTOZh50Tn2ipqwBrQtNRFbaSm0kFZWSqq5lra5TS/Sa5xf+/Tz6/f+uQwUvF0rKZnahpP5JifDRJE5KqBpSC8qTVTug7XWvjoTrvBMXrQOnUbDaT4nim9cYOX6PFah60umHGhFODASGEpiGyb/mnyj2CnETraBOaqQmp8vzNQ2Bbi7wF64Ze5ZjPnZlaL3JRMuixssUH7xhWpgRmrI2HzuYjZ+3bZb8EXS/wxQCcd3b9zYX92sPY64KOIRZMhS8aMj56Tg73bcxx8uHhHdjNh4Lh30uNfdtB+NOFsyDgb4X20+/vl8PacvNm4lEshUw0KP7sTgto4jeusqq2pSvIUPWphOtEp4YXU4HWBAyUj8ho93FClVxNvcVLQLDg0V+N5eklebcviSRe3NaNX4sbZ0WKR5CIh//eFAiWjYe9XAAAA//8XiA3GRwMAAA==
kind: ConfigMap
metadata:
  annotations:
    consul.knative.dev/snapshot-digest: 2edec398c1c42ca8
    consul.knative.dev/snapshot-revision: "1798698434395459"
  labels:
    app.kubernetes.io/component: sink
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/snapshot: istiosink-istio
    consul.knative.dev/workload: istiosink-istio
  name: istiosink-istio-snapshot-0
  namespace: compat-v2-mcp
---
apiVersion: v1
binaryData:
  entries.v1.gz: H4sIAAAAAAAE/+xXz4/bRBTW7qZNOmrZaIREGVRRQitgxUxsZ2xvQFDBUoGEKlVi/4HxeOJM4sy4juNs+hdw4NC/gp567IUjFyTuFYITB0Agrly4If+oNo7isNqcCnu0PTPfe+/z9755z5rgj13wOdeTiCU4tfCER13mT6TCkY4TXPmA58LDUoVSCTwVcSq5wFyrKY5HaY/a9ngkbBtebn375w8/XkZtWxgD6vcNi/Ke23fNjgMQ12o6C8lYsUSmgvgi7ZYnwet1WJ2b4JUMZnWfVGN4SU4TqTvvg9fLY0j+gkjd5UxpJTkLsWKTDccfOOcL68AEr64LS89iLuDLlWy6xUL4WwO8lywiQQKtg1CwSE4J15NuEbQSyVzHY6kCkposjIasR74o6nxXJfECPm4AKyeHZORkO09ZWyKHPK9FibpvUZOYhy4xXUosaqD91pN7cO/46D66lB93c+ftHev7PXDF7FvEIBaxIADFp/aTe+hobYE8xsdC+fB2JdOlMPB4FMuRXrDUGUzQLXCjCIcsk++zhHGhEhHDPZ+b6CNwfc0qkWdfD+QNp2LAJ0La9hR9uImWN6rBFlh4xB7qkJ6cuBFzEQQgqy7OKwMb/b5hotvgRvauLGglg3JZEs8EaoNWFOtEcx3CxjBJIrTNj4neBK8lLFgH6oUzAQvMa6CZingqtYK7qXmQVdHY+aUJft0Fn1aSzTedTdCzELszP3yQxgtPzumppB3H5n3X6/ccR/isxy8kDf/eTtLfNMC7GZtnFvPVXMwmJZTYPbTfenQHNj47Pr6PGhMm1XppP6uTNrwC8m3tR3cuVP7CqfwpAL/vgk+qKq88YaUnzF/n2bMQJ8ED96HtDpwTPTqVOHMHtmc6Bu1Z3BOe1Tlc2/1Li4GoHu8Mvv3Bv/v2BoCDc4d2Hu/+rrmVd3/ZBO/U12rVsq9lKu9T4jrEoiZ6qfX1rcKwc7ki1HpcPrdLC4t1KDB1qJt7+VdLgnfQ3bUMPvfvt+qjwlNpy3DoWCcWTc/o4Eeg3sE3QQlh+fO5a49pj27t4dv9VxuMNzP10ng7ANW4cxzxYk3pxhU63BeDDsfxgiB2RoEYLP5jdPzUBD/vgo8rv/1K26wZdGYhHqkgmCs+ZAlduhcdmh7tW57FDdNw/Z53cS+Cf213L3raACvd4pST1WZ5NWuWBjEPswHn4kpUnU/KefR/Mvj8EwAA//9WSo7/0BAAAA==
kind: ConfigMap
metadata:
  annotations:
    consul.knative.dev/snapshot-digest: 6a46992a77ec5fc5
    consul.knative.dev/snapshot-revision: "1798698434395459"
  labels:
    app.kubernetes.io/component: sink
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/snapshot: istiosink-istio
    consul.knative.dev/workload: istiosink-istio
  name: istiosink-istio-snapshot-1
  namespace: compat-v2-mcp
---
apiVersion: v1
binaryData:
  entries.v1.gz: H4sIAAAAAAAE/+yWT0/cRhjGxWJYGImyHVVqOxUtbItUbeXZ9djeXdOqVKpa9YKEVL7AeDwsw9ozxjvrXfgIPXHurR+AY+9JDpFyzSXillsOySmfILK9iDg4QYRLhDj6z/s+877P/Oadh3Xwugb+ZCqKqTZTYkYsbtMgEtKMVaLN0gdzwn1zxJNUMG4yJUfj0PQpS0dHkZioqYCLS49ePjtfRA3H3u/agdPllufSHiXNNkAsD8BDSbVIOQ542p7lgp9fkWmugy8LhXKAkEO4IEZaqKYDvpvF4/wFFqrNqFRSMBqakkZVeVsb4OuKvEKGQnJo6GTMWzdda8uqzDlS44Rx+EWptnYhDp8YYEsfxxwPlBqEnMZihJmK2kUlkuuJSoZCDnBq0TA+oDb+u+j7H1Inx/AfA/yUu4Qzl7LIS/syl/BFZ2ZynxHHwoR42Op1cd9Fq0tnO3B+7/ddtJCnWZ/7cY78Pw+WLY/gDiaYQACKT42zHfQLqHLPp2zIZQC/LVWYyZtdPZyQqeuqA3eMfgBrxTJKVgZUU8al5gmcD5iFtsBXFX/xvNwKhbEizkCNJ6R7EqBfP2TARnl5hYh5SE9U6EynvZj2EAQg66OZ9wIantex0CZYy97NOlha+uy3bLOgBliKE6UVUyE0DrSO0UftS/Q9+EbTQZWaH45nOxOtgHrKk5FQEtZSq5X1rTP3tA5e1cBvpSrzoOvhnQxk7zA5Gkgi34KX7Huc2tTu+r5POoHfvCkQdx3e57eD9z8DbGamXo/taoatZXWw1fMwcTNuT7eh8dfe3i4yIipkNcgP3gcyXAZ5WON0+57pT5npx3XwogZ+LjNdesqP2dkpf3GmHbHhsXbZoYjs+HIWE4d6rt/zvL5tO7Tfv8f54p5TjAJ4fjuc/zXA+hVr3h3AKznJnS62HOwRtHrPcX45uuuz+U0AAAD//1eHghRfCwAA
kind: ConfigMap
metadata:
  annotations:
    consul.knative.dev/snapshot-digest: e62167051443e797
    consul.knative.dev/snapshot-revision: "1798698434395459"
  labels:
    app.kubernetes.io/component: sink
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/snapshot: istiosink-istio
    consul.knative.dev/workload: istiosink-istio
  name: istiosink-istio-snapshot-2
  namespace: compat-v2-mcp
---
apiVersion: v1
binaryData:
  entries.v1.gz: H4sIAAAAAAAE/6SS32rUQBSHWaNLO6CWQdAOiO0iUgoz2UzSHVfEgn/AS0FfYHZydneaZGaaTGO3T9EX2CfSexF8Ax9CMVnBwO5e2NvknPN95/zmVx8tA/Re2cJJT2tOC+WoB1mE3U/V3DqqTa4N0ArKWiugyprqIqcFnMd8UsW2Eie4v/P157fvfbI3SkUMcTLm0+lwNOXPBwIRZf80sMxIr2tgKdThahbe34gbHKCHLanbqE2G7+jKazvg6HBDBTWygMpJBfhuhzB4iZ6s2KwZwrQNlTTWaCXzpm2L07FA/7fMcYT216nai1IBftBRDNtC/CNAL/zCAZtZO8tBOl0xZYuw1TbgP9sy02bG6kjmbi5j9rEN6J3x5QIvA3TUmftvluzvDVas+zyJGE84i8YjxpMhubdzfYqDT28+kNuF1Oagd9TjX26h3WjM2ZBxdoJ3UfNn7/qUvF17lYlUGZgUP9toQbO5cCOeivp8MSFP0ePWppN3Kr1UYDyUOEhVRF6jR2uqoFl5CykXtT4rEnG1mKTk1bYwDru6LYyeySubJ5eXwklBbvaGglRFw97vAAAA///er85FgQMAAA==
kind: ConfigMap
metadata:
  annotations:
    consul.knative.dev/snapshot-digest: 144d02fbcb7ccb39
    consul.knative.dev/snapshot-revision: "1798698446708314"
  labels:
    app.kubernetes.io/component: sink
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/snapshot: istiosink-istio
    consul.knative.dev/workload: istiosink-istio
  name: istiosink-istio-snapshot-3
  namespace: compat-v2-mcp
---
apiVersion: v1
binaryData:
  entries.v1.gz: H4sIAAAAAAAE/8yVTW/TSBjHlZdG6awaZUerfXHVbRvtYTeSJ36t41ZLQYgLJyQQnMczk8SNPePYTtLkC3DtgQ/QIwc+AAdOSCA+ABLizI2Kb8ABOQ5tnbiiLRLiEinWM37+j/+/5z8fV8DTEtCI8AMcyyNN9kkgxwz7reyjqCcCuet6/WDq9EIRhrBSfXXy7n1FquvaDnM6bd3udGyLaU5DARIRPBp6qM9x7I4YomzUilg4cgmDkIjzvZIXN7bAH3knXN6HK24Uu6Khge0LKmSOfRYFmDC4ltHcvAnWc864PIoxJwxuZ6pnQmTV1pCCNGTKbaWtNP/L1cUFZbCW/J7VN5WrDt1UwV858iIxDAmDv2XEtdJC+KII9uJJwFBXiK7HcOBGiAi/NftGiLN4LMK+y7topGIv6GEdPRJh3xOY3uFxOIGfC2D1dES4Cso+dnn9aF/6BZRwEMBy4ob0f+4oDiZ9xinczChLP1vodMSAT5xOQIn0D9hI5WbspzjGhPGYhbBEiSqZYDNiMyJQqt4VLYK54C7B3sxTmEOKZIC/l44lQyczXniqmXRUCo/L4FMR3Mrqv4j1eRc5HUXWuOgddMYHJIoFrFRfp+gThhm1LaJipW1bOvtp0N/OZcvlnssZLMfhkP0YYJ8UwO7VgL2fQpHy+jDZ+sW0QHNrUGoNrGmGilTFRLqJVNOUatWjfVh6cPueNMN7q/Bv4e4aOE/42wr4UAS7GRAW8o46iwSMY2Mc0elwYI6msFJ9OSdAsRRqmo5jENtSbb2BcpdnLhnWMz1l6lwi+vRvb8rSay8DwBWVXievTkrfZf+zElhIG+osur+Wut9Gmm4jS6pVnzfPmS+tV4+19P+vKS6yL0aMyjuGriVkaG+KZ5Gowt/Bcln9WDuNymNN2ss1+Gs6biwaLEdG6BvDnd6YcHrJbLTBn6nYTIKyWYQvN6ATMhh4vmV44650I3fx55fKwo2X9pAP8FR4xuGhFWBLuhZsJUpUpfAlAAD//zO0TtJLCAAA
kind: ConfigMap
metadata:
  annotations:
    consul.knative.dev/snapshot-digest: 2893b39d7170475d
    consul.knative.dev/snapshot-revision: "1798698448833561"
  labels:
    app.kubernetes.io/component: sink
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/snapshot: istiosink-istio
    consul.knative.dev/workload: istiosink-istio
  name: istiosink-istio-snapshot-4
  namespace: compat-v2-mcp
---
apiVersion: v1
binaryData:
  entries.v1.gz: H4sIAAAAAAAE/9yST47TMBTGNX8oxQsYGSTACNEpXaBKdiZu0gQEs0HskeACrmNSTxw7f5xMpndgzwngHlwCzRlYsGSLqMsiUkCCFZqlrfe+773f994D8G0fvOAmL5jFLcU5L7zeC2uTswTXomolF5gbXTcKCxVyGmbNSm0aOBp//vrlcoSOaLhYxEkUx5SyOF4FUx8gvm0gmWZWtoIkovV2WvD2gNF0Au46j36L1Bm8JmsrzXQJHu0UyPaDSONxpo2WnCmsWT6sPD8G9weUpVZSC3hoq0bM/37euT+oWpum4gLe6W3oOXv44Tp4Zi8KQVJjUiVYIWvCTe65bbSw56bKpE5J6zNVrNmCvHH0X2lbXcDLEZj2dF1E5BeUncstGviEhj6hi5D4foBujj/O4MHbl6/RYc6kRmj8aebeR64FV0YJHCyDaLL3ZI9+3wc3/KeUnBBKlugUDEW5YjwTOoGTgYFwsGmqvKRl1KkSzcBD59LLNWGWcaGtqOBBwn30HNwbqBLbvQc9Spp2nTjr1u/Oa3T6pyyO+yM6G3zGNkYFXRcVLEL/eFnoMXhgWboD39tvbW3hbgtNAfpNUVVwVzP/yeCkTz76X8k3jarFOuNlZLKrQv5HAAAA///0wFa1DwUAAA==
kind: ConfigMap
metadata:
  annotations:
    consul.knative.dev/snapshot-digest: 41c0497521418845
    consul.knative.dev/snapshot-revision: "1798698434395459"
  labels:
    app.kubernetes.io/component: sink
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/snapshot: istiosink-istio
    consul.knative.dev/workload: istiosink-istio
  name: istiosink-istio-snapshot-5
  namespace: compat-v2-mcp
---
apiVersion: v1
binaryData:
  entries.v1.gz: H4sIAAAAAAAE/6SS34oTMRTG6XYt3YBSg7gaEdeyiBSSaTKzf7oX4h+8F/QFziSHbrYzyTCTznb3BXyNPobXXvkGIugDiC8hdCoy2Hqhlyec8/u+c75875GvO+SF9nkBgdeK57qIWhU3Kbcusw55hWVtNXLtXTXP+Ny7Ul9ilcXzI9rrf/zx+UuPDZJJnKIx49RAjFKp4RFhzYCYOQi2RmGwjtYsur9FbHhA9jeNWTejN2wVrB+ekUdrilg9COsjDc47qyHjDvLt9NG/mRpJcn+TKT8vNdI7rVWippG+3yVn4apAMfV+miEUthLa51Fj2WG49OXMuqmoJWTFOcTibXPm1y6UV/RTlzxpcX/nIX5tv1a6qRIp5PhUqHgiTtmt/ocR7b579Ybt5mAde9Bfqqa+3Qzw3Ndo+HESq4PO0476tkP25ESJsVBC0rvkz7bBUtE9ssINloq9JKwhtZJNQc/QGXq4xTb318H7Y8gWyTmwQ/JwA8NAAI0uYEm7Rkv2nNzb0IWrC23VCVhUrqzTi6ou2bO/Jfe4bbWR4hdw7bNksTgp4IT9z2frGi3HnZ8BAAD//9MUyZ1rAwAA
kind: ConfigMap
metadata:
  annotations:
    consul.knative.dev/snapshot-digest: 001a67bdd070e67b
    consul.knative.dev/snapshot-revision: "1798698449089993"
  labels:
    app.kubernetes.io/component: sink
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/snapshot: istiosink-istio
    consul.knative.dev/workload: istiosink-istio
  name: istiosink-istio-snapshot-6
  namespace: compat-v2-mcp
---
apiVersion: v1
binaryData:
  entries.v1.gz: H4sIAAAAAAAE/5yS327TMBSH1WVUmy9gspAAS2hbxQWqZKd2kpX/u0DcI8ELnNlu5yaxg+OmLXe8wV6FG64RL4F4hr0EUlMuwiIkdpnY5/vO+R1/HaLrPfRKurKCQBtBS1nFnS96qQtFa+0bIzWVztbLgp4pJYp0nS8uVgs8PPhx/fPXkByls2yWCTGdKZUkSiSjCSJtAcstBNNopnQT71gY3/SMTtCDvgpjc3zH1MG4UYaOdwC2/cGMiyVYZ42Eglooe8HjU/SoB2xsYazG+8Ev9Xjyv92OeS+0dksvNb7fGS9u7fh7hF6ETaXZ3Ll5oaEyNZOujNtZrA4r53Nj56zhUFSXkLAPbfTvbPAb/CVCpx3udj3sTyI7yT2Rcsanz5jIBOP8jNw9uDrH0ce378l+CcaeDJ4OxLc9dMifCzZhgqX4EG1Pjq7OyeveHC5A5toqfHxTT9feucys8nIlPXmCHrdtdJauIIDUNmiPIyU5eYke9tzS2yH7FLD5lGxSyJWxkrz5V+5/5dNa6AI+uyJdr6cVTEl2uzcUKckng98BAAD//9quDdMzAwAA
kind: ConfigMap
metadata:
  annotations:
    consul.knative.dev/snapshot-digest: 71f188dbcf266b0e
    consul.knative.dev/snapshot-revision: "1798698434395459"
  labels:
    app.kubernetes.io/component: sink
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/snapshot: istiosink-istio
    consul.knative.dev/workload: istiosink-istio
  name: istiosink-istio-snapshot-7
  namespace: compat-v2-mcp
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/inline: "true"
    consul.knative.dev/service: compat-v2-mcp-web
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-web
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-mcp-web
  name: blue-compat-v2-mcp-web-service-consul-wgn7jrqgn2ni
  namespace: compat-v2-mcp
spec:
  addresses:
  - 241.110.179.255
  endpoints:
  - address: 192.0.2.2
    labels:
      consul.knative.dev/backend: compat-v2-mcp-web-6tkw2x55oh5u
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-web-uo24gouw26zd
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      port-admin: "9901"
      port.consul.knative.dev/admin: "true"
      protocol: http
      service.istio.io/canonical-name: compat-v2-mcp-web
      tag.consul.knative.dev/blue: "true"
      version: v1
    locality: dc1
    ports:
      admin: 9901
      main: 8080
    weight: 1
  hosts:
  - blue.compat-v2-mcp-web.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: HTTP
  - name: admin
    number: 9901
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-mcp-web-inline
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-web-inline
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-mcp-web-inline
  name: blue-compat-v2-mcp-web-inline-service-consul-7udlqvrybiw4
  namespace: compat-v2-mcp
spec:
  addresses:
  - 241.114.4.53
  endpoints:
  - address: 192.0.2.2
    labels:
      consul.knative.dev/backend: compat-v2-mcp-web-inline-kjrijoyav6fm
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-web-inline-bhsefcmei55s
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      port-admin: "9901"
      port.consul.knative.dev/admin: "true"
      protocol: http
      service.istio.io/canonical-name: compat-v2-mcp-web-inline
      tag.consul.knative.dev/blue: "true"
      version: v1
    locality: dc1
    ports:
      admin: 9901
      main: 8080
    weight: 1
  hosts:
  - blue.compat-v2-mcp-web-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: HTTP
  - name: admin
    number: 9901
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-mcp-nomad-inline
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-nomad-inline
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-mcp-nomad-inline
  name: compat-v2-mcp-nomad-inline-service-consul-tgq7z57f6xoj
  namespace: compat-v2-mcp
spec:
  addresses:
  - 241.94.76.241
  endpoints:
  - address: 192.0.2.6
    labels:
      consul.knative.dev/backend: compat-v2-mcp-nomad-inline-si5ilh62x24v
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-nomad-inline-ee2dww75k434
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      service.istio.io/canonical-name: compat-v2-mcp-nomad-inline
      tag.consul.knative.dev/http: "true"
      tag.consul.knative.dev/rpc: "true"
    locality: dc1
    weight: 1
  - address: 192.0.2.7
    labels:
      consul.knative.dev/backend: compat-v2-mcp-nomad-inline-si5ilh62x24v
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-nomad-inline-66bggr6jgefy
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      service.istio.io/canonical-name: compat-v2-mcp-nomad-inline
      tag.consul.knative.dev/http: "true"
      tag.consul.knative.dev/rpc: "true"
    locality: dc1
    weight: 1
  hosts:
  - compat-v2-mcp-nomad-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 4646
    protocol: TCP
  - name: consul-role-4647
    number: 4647
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/inline: "true"
    consul.knative.dev/service: compat-v2-mcp-nomad
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-nomad
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-mcp-nomad
  name: compat-v2-mcp-nomad-service-consul-el5c25kublzu
  namespace: compat-v2-mcp
spec:
  addresses:
  - 241.251.235.114
  endpoints:
  - address: 192.0.2.6
    labels:
      consul.knative.dev/backend: compat-v2-mcp-nomad-4zurmq2q7xlq
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-nomad-q2gxxejxhfws
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      service.istio.io/canonical-name: compat-v2-mcp-nomad
      tag.consul.knative.dev/http: "true"
      tag.consul.knative.dev/rpc: "true"
    locality: dc1
    weight: 1
  - address: 192.0.2.7
    labels:
      consul.knative.dev/backend: compat-v2-mcp-nomad-4zurmq2q7xlq
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-nomad-uulsehkcq7ok
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      service.istio.io/canonical-name: compat-v2-mcp-nomad
      tag.consul.knative.dev/http: "true"
      tag.consul.knative.dev/rpc: "true"
    locality: dc1
    weight: 1
  hosts:
  - compat-v2-mcp-nomad.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 4646
    protocol: TCP
  - name: consul-role-4647
    number: 4647
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/inline: "true"
    consul.knative.dev/service: compat-v2-mcp-web
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-web
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-mcp-web
  name: admin-port-compat-v2-mcp-web-service-consul-bacvsqmiwoxi
  namespace: compat-v2-mcp
spec:
  addresses:
  - 241.229.176.85
  endpoints:
  - address: 192.0.2.2
    labels:
      consul.knative.dev/backend: compat-v2-mcp-web-6tkw2x55oh5u
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-web-uo24gouw26zd
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      port-admin: "9901"
      port.consul.knative.dev/admin: "true"
      protocol: http
      service.istio.io/canonical-name: compat-v2-mcp-web
      tag.consul.knative.dev/blue: "true"
      version: v1
    locality: dc1
    ports:
      admin: 9901
    weight: 1
  hosts:
  - admin.port.compat-v2-mcp-web.service.consul
  location: MESH_INTERNAL
  ports:
  - name: admin
    number: 9901
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-mcp-held-inline
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-held-inline
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-mcp-held-inline
  name: compat-v2-mcp-held-inline-service-consul-auwqclyfpz7q
  namespace: compat-v2-mcp
spec:
  addresses:
  - 241.190.76.248
  endpoints:
  - address: 192.0.2.4
    labels:
      consul.knative.dev/backend: compat-v2-mcp-held-inline-l3k3vmuvlius
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-held-inline-dnwx2nwj6hkb
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      service.istio.io/canonical-name: compat-v2-mcp-held-inline
    locality: dc1
    ports:
      main: 8080
    weight: 1
  hosts:
  - compat-v2-mcp-held-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/inline: "true"
    consul.knative.dev/service: compat-v2-mcp-web
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-web
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-mcp-web
  name: compat-v2-mcp-web-service-consul-qckyt5cjim3p
  namespace: compat-v2-mcp
spec:
  addresses:
  - 241.106.14.92
  endpoints:
  - address: 192.0.2.2
    labels:
      consul.knative.dev/backend: compat-v2-mcp-web-6tkw2x55oh5u
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-web-uo24gouw26zd
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      port-admin: "9901"
      port.consul.knative.dev/admin: "true"
      protocol: http
      service.istio.io/canonical-name: compat-v2-mcp-web
      tag.consul.knative.dev/blue: "true"
      version: v1
    locality: dc1
    ports:
      admin: 9901
      main: 8080
    weight: 1
  hosts:
  - compat-v2-mcp-web.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: HTTP
  - name: admin
    number: 9901
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/inline: "true"
    consul.knative.dev/service: compat-v2-mcp-db
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-db
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-mcp-db
  name: compat-v2-mcp-db-service-consul-wt4wsdzuq5vz
  namespace: compat-v2-mcp
spec:
  addresses:
  - 241.108.239.7
  endpoints:
  - address: 192.0.2.1
    labels:
      consul.knative.dev/backend: compat-v2-mcp-db-s4rm4u6hwcnd
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-db-dycqqlm74lwg
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      service.istio.io/canonical-name: compat-v2-mcp-db
    locality: dc1
    ports:
      consul-moved-6432: 6432
      main: 6432
    weight: 1
  hosts:
  - compat-v2-mcp-db.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 5432
    protocol: TCP
  - name: consul-moved-6432
    number: 6432
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-mcp-web-inline
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-web-inline
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-mcp-web-inline
  name: compat-v2-mcp-web-inline-service-consul-jnggwnchat44
  namespace: compat-v2-mcp
spec:
  addresses:
  - 241.0.18.174
  endpoints:
  - address: 192.0.2.2
    labels:
      consul.knative.dev/backend: compat-v2-mcp-web-inline-kjrijoyav6fm
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-web-inline-bhsefcmei55s
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      port-admin: "9901"
      port.consul.knative.dev/admin: "true"
      protocol: http
      service.istio.io/canonical-name: compat-v2-mcp-web-inline
      tag.consul.knative.dev/blue: "true"
      version: v1
    locality: dc1
    ports:
      admin: 9901
      main: 8080
    weight: 1
  hosts:
  - compat-v2-mcp-web-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: HTTP
  - name: admin
    number: 9901
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-mcp-web-inline
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-web-inline
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-mcp-web-inline
  name: admin-port-compat-v2-mcp-web-inline-service-cons-rjv3455kje55
  namespace: compat-v2-mcp
spec:
  addresses:
  - 241.187.174.240
  endpoints:
  - address: 192.0.2.2
    labels:
      consul.knative.dev/backend: compat-v2-mcp-web-inline-kjrijoyav6fm
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-web-inline-bhsefcmei55s
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      port-admin: "9901"
      port.consul.knative.dev/admin: "true"
      protocol: http
      service.istio.io/canonical-name: compat-v2-mcp-web-inline
      tag.consul.knative.dev/blue: "true"
      version: v1
    locality: dc1
    ports:
      admin: 9901
    weight: 1
  hosts:
  - admin.port.compat-v2-mcp-web-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: admin
    number: 9901
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/inline: "true"
    consul.knative.dev/service: compat-v2-mcp-held
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-held
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-mcp-held
  name: compat-v2-mcp-held-service-consul-6dd2l4xkjbwj
  namespace: compat-v2-mcp
spec:
  addresses:
  - 241.178.252.116
  endpoints:
  - address: 192.0.2.4
    labels:
      consul.knative.dev/backend: compat-v2-mcp-held-xroo5iwkmwcr
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-held-ayq3y4akdinc
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      service.istio.io/canonical-name: compat-v2-mcp-held
    locality: dc1
    ports:
      main: 8080
    weight: 1
  hosts:
  - compat-v2-mcp-held.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-mcp-db-inline
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-db-inline
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-mcp-db-inline
  name: compat-v2-mcp-db-inline-service-consul-uonrcwesl3u5
  namespace: compat-v2-mcp
spec:
  addresses:
  - 241.108.239.8
  endpoints:
  - address: 192.0.2.1
    labels:
      consul.knative.dev/backend: compat-v2-mcp-db-inline-oztoo6alx4ha
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-db-inline-tepsnrvbjsvr
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      service.istio.io/canonical-name: compat-v2-mcp-db-inline
    locality: dc1
    ports:
      consul-moved-6432: 6432
      main: 6432
    weight: 1
  hosts:
  - compat-v2-mcp-db-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 5432
    protocol: TCP
  - name: consul-moved-6432
    number: 6432
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-mcp-shop-inline
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-shop-inline
    consul.knative.dev/sink: istio
    consul.knative.dev/sink-namespace: compat-v2-mcp
    service.istio.io/canonical-name: compat-v2-mcp-shop-inline
  name: compat-v2-mcp-shop-inline-service-consul-meq32bs3os75
  namespace: compat-v2-mcp-team
spec:
  addresses:
  - 241.242.196.240
  endpoints:
  - address: 192.0.2.5
    labels:
      consul.knative.dev/backend: compat-v2-mcp-shop-inline-kh7p62d7vqyb
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-mcp-shop-inline-l7vijm47zybd
      consul.knative.dev/source: compat-v2-mcp-consul-jazol4xx7pa7
      service.istio.io/canonical-name: compat-v2-mcp-shop-inline
    locality: dc1
    ports:
      main: 8080
    weight: 1
  hosts:
  - compat-v2-mcp-shop-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/inline: "true"
    consul.knative.dev/service: compat-v2-mcp-shop
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-shop
    consul.knative.dev/sink: istio
    consul.knative.dev/sink-namespace: compat-v2-mcp
  name: compat-v2-mcp-shop-service-consul-2nohjfwjcsto
  namespace: compat-v2-mcp-team
spec:
  addresses:
  - 241.105.35.155
  hosts:
  - compat-v2-mcp-shop.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: TCP
  resolution: STATIC
  workloadSelector:
    labels:
      app: shop
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata:
  annotations:
    consul.knative.dev/instance: compat-v2-mcp-shop-192.0.2.5-8080
    consul.knative.dev/node: node-192.0.2.5
    consul.knative.dev/service: compat-v2-mcp-shop
    consul.knative.dev/source: compat-v2-mcp/consul
  labels:
    consul.knative.dev/service: compat-v2-mcp-shop
    consul.knative.dev/sink: istio
    consul.knative.dev/sink-namespace: compat-v2-mcp
  name: compat-v2-mcp-shop-gilkpzbhrorr
  namespace: compat-v2-mcp-team
spec:
  address: 192.0.2.5
  labels:
    app: shop
    consul.knative.dev/backend: compat-v2-mcp-shop-rbfoqnybfpdc
    consul.knative.dev/datacenter: dc1
    service.istio.io/canonical-name: compat-v2-mcp-shop
    service.istio.io/workload-name: compat-v2-mcp-shop
  locality: dc1
  ports:
    main: 8080
  weight: 1
