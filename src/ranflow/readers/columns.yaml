# ranflow's name for each column, and the headers that it is recognised by. The first spelling that
# a file has wins. Letter case, spaces, dots, dashes and underscores do not matter.
# Braces and inner lists name several headers, which are added up; the file must have them all.
# `input.columns` in params.yaml adds to this.

fields:
  time: [begin time, start time, period start time, datetime, date time, timestamp, 开始时间, 起始时间,
         时间, mrtime, period start, week start]
  date: [day, 日期]
  hour: [小时]
  cell: [eci, ecgi, cgi, cell id, sector id, 小区编号, 小区标识, cell name, sector name, lncel name,
         eutrancellfdd, eutrancelltdd, 小区名称, local cell id, 本地小区标识]
  site: [site id, enodeb id, enb id, 基站编号, enodeb标识, site name, enodeb name, lnbts name, enodeb,
         node, 基站名称, 网元名称]
  poi: [poi id, poi name, place, place name]
  name: [poi name, place name, 名称]
  share: []
  geometry: [wkt]
  longitude: [lon, lng, long, 经度]
  latitude: [lat, 纬度]
  rsrp_dbm: [rsrp, rsrp (dbm)]
  source: [sample type]
  azimuth_deg: [azimuth, 方位角]
  simulated: []

counters:
  rrc_att: [L.RRC.ConnReq.Att, RRC.ConnEstabAtt, RRC连接请求次数（包括重发）, RRC连接请求次数]
  rrc_succ: [L.RRC.ConnReq.Succ, RRC.ConnEstabSucc, RRC连接建立完成次数]
  rrc_reest_att: [L.RRC.ReEst.Att, RRC.ConnReEstabAtt, RRC重建请求次数]
  erab_att: [L.E-RAB.AttEst, "ERAB.Estab{Init,Add}AttNbr", E-RAB建立尝试总次数]
  erab_succ: [L.E-RAB.SuccEst, "ERAB.Estab{Init,Add}SuccNbr", E-RAB建立成功总次数]
  erab_drops:
    - L.E-RAB.AbnormRel
    - ERAB.RelActNbr
    - E-RAB异常释放总次数
    - "{eNodeB触发的,小区切换出}E-RAB异常释放总次数"
  volte_att: [L.E-RAB.AttEst.QCI.1]
  volte_succ: [L.E-RAB.SuccEst.QCI.1]
  volte_drops: [L.E-RAB.AbnormRel.QCI.1]
  context_succ: [L.UECNTX.SuccEst, S1SIG.ConnEstabSucc, UE Context建立成功总次数]
  context_drops:
    - "L.UECNTX.{AbnormRel,Rel.S1Reset.eNodeB}"
    - [UE Context异常释放次数, eNodeB发起的S1 RESET导致的UE Context释放次数]
  intra_ho_att:
    - "L.HHO.IntraeNB.{IntraFreq,InterFreq}.ExecAttOut"
    - HO.IntraEnbOutAtt
    - "eNodeB内{同频,异频}切换出尝试次数"
  intra_ho_succ:
    - "L.HHO.IntraeNB.{IntraFreq,InterFreq}.ExecSuccOut"
    - HO.IntraEnbOutSucc
    - "eNodeB内{同频,异频}切换出成功次数"
  inter_ho_att:
    - "L.HHO.IntereNB.{IntraFreq,InterFreq}.ExecAttOut"
    - HO.InterEnbOutAtt
    - "eNodeB间{同频,异频}切换出尝试次数"
  inter_ho_succ:
    - "L.HHO.IntereNB.{IntraFreq,InterFreq}.ExecSuccOut"
    - HO.InterEnbOutSucc
    - "eNodeB间{同频,异频}切换出成功次数"
  srvcc_att: [L.IRATHO.SRVCC.E2G.ExecAttOut]
  srvcc_succ: [L.IRATHO.SRVCC.E2G.ExecSuccOut]
  dl_bits: [L.Thrp.bits.DL, 小区PDCP层所发送的下行数据的总吞吐量比特]
  dl_last_tti_bits: [L.Thrp.bits.DL.LastTTI, 使缓存为空的最后一个TTI所传的下行PDCP吞吐量比特]
  dl_ms: [L.Thrp.Time.DL.RmvLastTTI, 扣除使下行缓存为空的最后一个TTI之后的数传时长毫秒]
  ul_bits: [L.Thrp.bits.UL, 小区PDCP层所接收到的上行数据的总吞吐量比特]
  ul_last_tti_bits: [L.Thrp.bits.UE.UL.LastTTI, 使UE缓存为空的最后一个TTI所传的上行PDCP吞吐量比特]
  ul_ms: [L.Thrp.Time.UE.UL.RmvLastTTI, 扣除使UE缓存为空的最后一个TTI之后的上行数传时长毫秒]
  dl_prb_used: [L.ChMeas.PRB.DL.Used.Avg, 下行Physical Resource Block被使用的平均个数]
  dl_prb_avail: [L.ChMeas.PRB.DL.Avail, 下行可用的PRB个数]
  ul_prb_used: [L.ChMeas.PRB.UL.Used.Avg, 上行Physical Resource Block被使用的平均个数]
  ul_prb_avail: [L.ChMeas.PRB.UL.Avail, 上行可用的PRB个数]
  cqi_good: ["L.ChMeas.CQI.DL.{7..15}", "空口上报全带宽CQI为{7..15}的次数"]
  cqi_reports: ["L.ChMeas.CQI.DL.{0..15}", "空口上报全带宽CQI为{0..15}的次数"]
  mr_covered: ["MR.RSRP.{07..47}"]
  mr_samples: ["MR.RSRP.{00..47}"]
  traffic: [traffic gb, traffic volume, data volume, "L.Thrp.bits.{DL,UL}"]

# Each of these counts a part of the other, so cannot be much above it.
parts:
  rrc_succ: rrc_att
  erab_succ: erab_att
  volte_succ: volte_att
  intra_ho_succ: intra_ho_att
  inter_ho_succ: inter_ho_att
  srvcc_succ: srvcc_att
  dl_last_tti_bits: dl_bits
  ul_last_tti_bits: ul_bits
  dl_prb_used: dl_prb_avail
  ul_prb_used: ul_prb_avail
  cqi_good: cqi_reports
  mr_covered: mr_samples

# Means over a row's time rather than counts of events. A cell that serves nobody still has them.
gauges: [dl_prb_used, dl_prb_avail, ul_prb_used, ul_prb_avail]
