tree: fetch.xml
leaves:
  Grasp: [FAILURE, SUCCESS]
checks:
  - in_order: [{succeeded: Drive}, {succeeded: Grasp}]
